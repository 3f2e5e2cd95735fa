# The ELF reader is a library of its own, so that the emulator links neither libdw nor Capstone.
braid_library(elf SOURCES elf/*.cpp PUBLIC braid::base PRIVATE PkgConfig::elf)

braid_library(
  symbols
  SOURCES *.cpp disassembly/*.cpp flow/*.cpp functions/*.cpp matching/*.cpp unwinding/*.cpp
  PUBLIC braid::elf
  PRIVATE fmt::fmt PkgConfig::capstone PkgConfig::dw)
