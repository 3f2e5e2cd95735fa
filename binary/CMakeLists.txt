# The part that the emulator links too.
braid_library(raw_elf SOURCES functions/go_table.cpp elf/raw_elf.cpp PUBLIC braid::base)

braid_library(
  symbols
  SOURCES *.cpp disassembly/*.cpp elf/*.cpp functions/*.cpp
  EXCEPT functions/go_table.cpp elf/raw_elf.cpp
  PUBLIC braid::raw_elf
  PRIVATE fmt::fmt PkgConfig::capstone PkgConfig::dw)
