# Follows the tutorial's CMakeLists.txt, and adds every other program to that project.
target_precompile_headers(mine PRIVATE <braid/fuzzers/prelude.hpp>)

# program(NAME SOURCE LIBRARY...)
function(program name source)
  add_executable(${name} ../${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

foreach(name custom_mutator custom_observer custom_stage solver_phase structured_input)
  program(${name} fuzzers/examples/${name}.cpp braid::braid)
  target_precompile_headers(${name} REUSE_FROM mine)
endforeach()

# These are the targets that the installation page lists as the parts of braid::braid.
program(parts parts.cpp braid::framework braid::observers braid::feedbacks braid::stages
        braid::solvers braid::fuzzers braid::executors braid::fork_server braid::concolic
        braid::symbols)
program(solvers solvers.cpp braid::solvers braid::expressions)

add_library(harness_code OBJECT ../harness.c)
target_compile_options(harness_code PRIVATE -fno-builtin -fsanitize-coverage=trace-pc,trace-cmp)
add_executable(harness $<TARGET_OBJECTS:harness_code>)
target_link_libraries(harness PRIVATE braid::harness_main)

program(fork_server native.cpp braid::braid)
program(in_process native.cpp braid::braid braid::in_process harness_code)
target_compile_definitions(in_process PRIVATE IN_PROCESS)
