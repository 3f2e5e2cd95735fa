braid_target_group(ablate_targets FLAGS -O1 -s)
braid_target(maze x86_64 maze.c)
braid_target(maze_afl afl maze.c)

braid_target_group(ablate_builds FLAGS -O0 -g)
braid_target(flaws x86_64 flaws.c)
braid_target(flaws_asan x86_64 flaws.c -fsanitize=address)
braid_target(flaws_gcov x86_64 flaws.c --coverage)
braid_target(flaws_llvm clang flaws.c -fprofile-instr-generate -fcoverage-mapping)
braid_target(libflaws_llvm.so clang flaws.c -fprofile-instr-generate -fcoverage-mapping -shared
             -fPIC -Dmain=flaws)
braid_target(thin_llvm clang thin.c -fprofile-instr-generate -fcoverage-mapping
             ${PROJECT_BINARY_DIR}/targets/libflaws_llvm.so
             DEPENDS ${PROJECT_BINARY_DIR}/targets/libflaws_llvm.so)

braid_test(
  ablate
  SOURCES *.cpp
  LIBRARIES braid_test_browser braid_tool_ablate
  NEEDS ablate_builds ablate_targets braid eclipser fuzzolic plateau_targets)
