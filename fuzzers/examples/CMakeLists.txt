# The target `examples` builds them all, and the programs to try them on, into bin/examples.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/examples)
add_custom_target(examples)

foreach(name obstacles practice)
  add_executable(${name} ${name}.c)
  braid_warnings(${name})
  # A program under test is built as it would be shipped.
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  add_dependencies(examples ${name})
endforeach()
# So that each of its tests stays a branch.
target_compile_options(obstacles PRIVATE -O0)

braid_glob(sources *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  braid_program(${name} SOURCES ${source} LIBRARIES braid::braid)
  add_dependencies(examples ${name})
endforeach()
