# This layer has three graphs of code: blocks for coverage, instructions with dominators for
# fingerprints, and a walk that finds functions which never return. Merging them would change the
# group ids and fingerprints that users have stored.
# The ELF reader is a library of its own, so that the emulator links neither libdw nor Capstone.
braid_library(elf SOURCES elf/*.cpp PUBLIC braid::base PRIVATE PkgConfig::elf)

braid_library(
  symbols
  SOURCES *.cpp disassembly/*.cpp flow/*.cpp functions/*.cpp matching/*.cpp unwinding/*.cpp
  PUBLIC braid::elf
  PRIVATE fmt::fmt PkgConfig::capstone PkgConfig::dw)
