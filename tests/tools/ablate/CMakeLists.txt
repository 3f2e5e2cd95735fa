braid_target_group(ablate_targets FLAGS -O1 -s)
braid_target(maze x86_64 maze.c)
braid_target(maze_afl afl maze.c)

braid_test(
  ablate
  SOURCES *.cpp
  LIBRARIES braid_test_browser braid_tool_ablate
  NEEDS ablate_targets braid eclipser fuzzolic)
