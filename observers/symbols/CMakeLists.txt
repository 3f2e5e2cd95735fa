# The part that the emulator links too.
braid_library(raw_elf SOURCES go_table.cpp raw_elf.cpp PUBLIC braid::observers)

braid_library(
  symbols
  SOURCES arm_modes.cpp debug_file.cpp decoder.cpp elf_image.cpp function_table.cpp
          guessed_entries.cpp imports.cpp module_file.cpp source_map.cpp standard_library.cpp
          symbols.cpp unwind_table.cpp
  PUBLIC braid::observers braid::raw_elf
  PRIVATE fmt::fmt PkgConfig::capstone PkgConfig::dw)
