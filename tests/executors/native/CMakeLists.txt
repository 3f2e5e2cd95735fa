# native_target(NAME SOURCES ... COMMAND ... [LINK ...]) builds build/targets/NAME as a user would.
function(native_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;COMMAND;LINK")
  list(TRANSFORM arg_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/targets/)
  set(output ${PROJECT_BINARY_DIR}/targets/${name})
  if(arg_LINK)
    get_target_property(archives braid_harness_main BRAID_ARCHIVES)
  endif()
  add_custom_command(
    OUTPUT ${output} VERBATIM
    DEPENDS ${arg_SOURCES} ${archives}
    COMMAND ${CMAKE_COMMAND} -E env AFL_QUIET=1 ${arg_COMMAND} -O2 -w -pthread ${arg_SOURCES}
            ${arg_LINK} -o ${output})
  set_property(DIRECTORY APPEND PROPERTY outputs ${output})
endfunction()

set(afl behaviours.c afl_main.c)
native_target(afl_plain SOURCES ${afl} COMMAND afl-clang-fast)
native_target(afl_persistent SOURCES ${afl} COMMAND afl-clang-fast -DPERSISTENT)
native_target(afl_shared SOURCES ${afl} COMMAND afl-clang-fast -DSHARED)
native_target(afl_asan SOURCES ${afl} COMMAND AFL_USE_ASAN=1 afl-clang-fast -DSHARED)
# It has a dictionary, and a map of over a million edges.
native_target(afl_lto SOURCES ${afl} COMMAND AFL_LLVM_LTO_STARTID=1200000 afl-clang-lto -DSHARED)

set(fuzzer ${PROJECT_BINARY_DIR}/lib/libbraid_fuzzer.a)
set(fuzzer_for_gcc ${fuzzer})
if(BRAID_SANITIZE)  # Clang's sanitizers cannot share a program with GCC's.
  list(APPEND fuzzer_for_gcc ${braid_sanitizers})
  set(fuzzer ${BRAID_SANITIZE}/lib/libbraid_fuzzer.a)
endif()
set(gcc ${CMAKE_C_COMPILER} -fno-builtin -fsanitize-coverage=trace-pc,trace-cmp)
foreach(harness behaviours locks)
  native_target(${harness}_clang SOURCES ${harness}.c
                COMMAND clang -fsanitize=fuzzer-no-link LINK ${fuzzer})
  native_target(${harness}_asan SOURCES ${harness}.c
                COMMAND clang -fsanitize=fuzzer-no-link,address LINK ${fuzzer})
endforeach()
native_target(behaviours_msan SOURCES behaviours.c
              COMMAND clang -fsanitize=fuzzer-no-link,memory LINK ${fuzzer})
native_target(behaviours_libfuzzer SOURCES behaviours.c COMMAND clang -fsanitize=fuzzer,address)
native_target(locks_gcc SOURCES locks.c COMMAND ${gcc} LINK ${fuzzer_for_gcc})
native_target(locks_bare SOURCES locks.c COMMAND ${CMAKE_C_COMPILER} LINK ${fuzzer})

get_directory_property(outputs outputs)
add_custom_target(native_targets DEPENDS ${outputs})

braid_test(
  native
  SOURCES *.cpp
  LIBRARIES braid::fork_server nlohmann_json::nlohmann_json
  NEEDS braid native_targets)
