braid_target_group(native_targets FROM targets FLAGS -O2 -pthread)

set(afl behaviours.c afl_main.c)
braid_target(afl_plain afl ${afl})
braid_target(afl_persistent afl ${afl} -DPERSISTENT)
braid_target(afl_shared afl ${afl} -DSHARED)
braid_target(afl_asan afl ${afl} -DSHARED ENVIRONMENT AFL_USE_ASAN=1)
braid_target(afl_magic afl magic.c afl_main.c)
braid_target(afl_cmplog afl magic.c afl_main.c ENVIRONMENT AFL_LLVM_CMPLOG=1)
# This one has a dictionary, and a map of over a million edges.
braid_target(afl_lto afl_lto ${afl} -DSHARED ENVIRONMENT AFL_LLVM_LTO_STARTID=1200000)

# Harnesses are linked with libbraid_fuzzer.a, which is a linker script that names these archives.
get_target_property(archives braid_harness_main BRAID_ARCHIVES)
set(fuzzer ${PROJECT_BINARY_DIR}/lib/libbraid_fuzzer.a DEPENDS ${archives})
set(fuzzer_for_gcc ${fuzzer})
if(BRAID_SANITIZE)  # Clang's sanitizers cannot share a program with GCC's.
  list(PREPEND fuzzer_for_gcc ${braid_sanitizers})
  set(fuzzer ${BRAID_SANITIZE}/lib/libbraid_fuzzer.a DEPENDS ${archives})
endif()
foreach(harness behaviours locks)
  braid_target(${harness}_clang clang ${harness}.c -fsanitize=fuzzer-no-link ${fuzzer})
  braid_target(${harness}_asan clang ${harness}.c -fsanitize=fuzzer-no-link,address ${fuzzer})
endforeach()
braid_target(mutating clang mutating.c -fsanitize=fuzzer-no-link ${fuzzer})
braid_target(behaviours_msan clang behaviours.c -fsanitize=fuzzer-no-link,memory ${fuzzer})
braid_target(behaviours_libfuzzer clang behaviours.c -fsanitize=fuzzer,address)
braid_target(locks_gcc x86_64 locks.c -fno-builtin -fsanitize-coverage=trace-pc,trace-cmp
             ${fuzzer_for_gcc})
braid_target(locks_bare x86_64 locks.c ${fuzzer})

braid_test(
  native
  SOURCES *.cpp
  LIBRARIES braid::fork_server nlohmann_json::nlohmann_json
  NEEDS braid native_targets)
