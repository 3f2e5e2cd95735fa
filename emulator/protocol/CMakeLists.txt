braid_library(protocol SOURCES *.cpp PUBLIC braid::elf)
