set(sieve_compiler ${CMAKE_C_COMPILER})
set(sieve_aarch64_compiler aarch64-linux-gnu-gcc)
set(sieve_afl_compiler ${CMAKE_COMMAND} -E env AFL_QUIET=1 afl-clang-fast)
add_custom_target(minimise_targets)
foreach(name sieve sieve_aarch64 sieve_afl)
  set(output ${PROJECT_BINARY_DIR}/targets/${name})
  add_custom_command(OUTPUT ${output} DEPENDS sieve.c VERBATIM
                     COMMAND ${${name}_compiler} -O1 -s -w ${CMAKE_CURRENT_SOURCE_DIR}/sieve.c -o ${output})
  target_sources(minimise_targets PRIVATE ${output})
endforeach()

braid_test(
  minimise
  SOURCES *.cpp
  LIBRARIES braid_tool_minimise nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-aarch64 minimise_targets)
