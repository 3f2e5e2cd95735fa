set(maze_compiler ${CMAKE_C_COMPILER})
set(maze_afl_compiler ${CMAKE_COMMAND} -E env AFL_QUIET=1 afl-clang-fast)
add_custom_target(ablate_targets)
foreach(name maze maze_afl)
  set(output ${PROJECT_BINARY_DIR}/targets/${name})
  add_custom_command(OUTPUT ${output} DEPENDS maze.c VERBATIM
                     COMMAND ${${name}_compiler} -O1 -s -w ${CMAKE_CURRENT_SOURCE_DIR}/maze.c -o ${output})
  target_sources(ablate_targets PRIVATE ${output})
endforeach()

braid_test(
  ablate
  SOURCES *.cpp
  LIBRARIES braid_test_browser braid_tool_ablate
  NEEDS ablate_targets braid eclipser fuzzolic)
