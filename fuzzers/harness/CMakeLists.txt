braid_library(
  harness_main APART
  SOURCES *.cpp
  PUBLIC braid::cluster braid::in_process
  PRIVATE braid::feedbacks braid::stages fmt::fmt)
# A fuzzer with a `main` of its own uses the rest.
braid_keep_apart(main.cpp)

# For builds without CMake, lib/libbraid_fuzzer.a is a linker script that names all that this needs.
# The linker looks for each name beside the script first.
set(built "")
set(installed "")
foreach(name harness_main in_process executor_support stages feedbacks observers cluster framework
             protocol elf base)
  string(APPEND built " \"$<TARGET_FILE:braid_${name}>\"")
  string(APPEND installed " $<TARGET_FILE_NAME:braid_${name}>")
  set_property(TARGET braid_harness_main APPEND PROPERTY BRAID_ARCHIVES braid_${name})
endforeach()
set(system "INPUT(-lfmt AS_NEEDED(-lnats) -lelf -lxxhash -lstdc++ -lm)\n")
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lib/libbraid_fuzzer.a CONTENT "GROUP(${built} )\n${system}")
file(GENERATE OUTPUT libbraid_fuzzer.a CONTENT "GROUP(${installed} )\n${system}")
if(PROJECT_IS_TOP_LEVEL)
  include(GNUInstallDirs)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/libbraid_fuzzer.a TYPE LIB)
endif()
