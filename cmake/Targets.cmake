# How Braid's libraries, programs and tests are declared.

function(braid_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion
                                           $<$<BOOL:${BRAID_WERROR}>:-Werror>)
endfunction()

# braid_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) declares braid::NAME.
#
# Its include root holds one link, braid/<folder>, to the current folder. So a file can include
# only from the folders whose targets it links, and a wrong include fails to build.
function(braid_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "/.*" "" folder ${folder})
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root}/braid)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/braid/${folder} SYMBOLIC)

  add_library(braid_${name} STATIC ${arg_SOURCES})
  add_library(braid::${name} ALIAS braid_${name})
  target_include_directories(braid_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
  target_compile_features(braid_${name} PUBLIC cxx_std_20)
  target_link_libraries(braid_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  braid_warnings(braid_${name})
endfunction()

# braid_program(NAME SOURCES ... LIBRARIES ...) builds bin/NAME.
function(braid_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  braid_warnings(${name})
endfunction()

# braid_test(NAME SOURCES ... LIBRARIES ... [NEEDS target...]) builds one doctest program.
# Tests are left out of the default build; the target `tests` builds them all.
function(braid_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;NEEDS")
  add_executable(${name}_test EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE braid_test_support ${arg_LIBRARIES})
  # Test code is mostly assertion macros, which are slow to optimise and gain nothing from it.
  target_compile_options(${name}_test PRIVATE -O1)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests)
  braid_warnings(${name}_test)
  if(arg_NEEDS)
    add_dependencies(${name}_test ${arg_NEEDS})
  endif()
  add_dependencies(tests ${name}_test)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()
