# How a test program is declared.

# braid_test(NAME [WHOLE] SOURCES pattern... [EXCEPT file...] [LIBRARIES ...] [NEEDS target...]
#            [ENVIRONMENT NAME=VALUE...])
#
# Builds the doctest program tests/NAME_test, as a part of the target `tests` and not of `all`.
# CTest runs each of its cases in a process of its own (ListCases.cmake). With WHOLE it runs the
# program once, which suits cases that share a costly fixture.
function(braid_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "WHOLE" "" "SOURCES;EXCEPT;LIBRARIES;NEEDS;ENVIRONMENT")
  set(sources "")
  foreach(pattern ${arg_SOURCES})
    braid_glob(files ${pattern})
    if(NOT files)
      message(SEND_ERROR "No file matches ${pattern}, which is a source of the test ${name}.")
    endif()
    list(APPEND sources ${files})
  endforeach()
  list(TRANSFORM arg_EXCEPT PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(REMOVE_ITEM sources ${arg_EXCEPT})

  set(program ${name}_test)
  add_executable(${program} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${program} PRIVATE braid_test_support ${arg_LIBRARIES})
  # Test code is mostly assertion macros, which are slow to optimise and gain nothing from it.
  if(NOT BRAID_SANITIZE)
    target_compile_options(${program} PRIVATE -O1)
  endif()
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  braid_warnings(${program})
  if(arg_NEEDS)
    add_dependencies(${program} ${arg_NEEDS})
  endif()
  add_dependencies(tests ${program})

  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}_cases.cmake)
  file(GENERATE OUTPUT ${script} CONTENT "set(name ${name})
set(program [==[$<TARGET_FILE:${program}>]==])
set(whole ${arg_WHOLE})
set(environment [==[${arg_ENVIRONMENT}]==])
include([==[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ListCases.cmake]==])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()
