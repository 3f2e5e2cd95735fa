# How Braid's libraries and programs are declared. Install.cmake installs what is declared so.

# braid::braid is every library but those that are declared APART.
add_library(braid_all INTERFACE)
add_library(braid::braid ALIAS braid_all)
set_target_properties(braid_all PROPERTIES EXPORT_NAME braid)

# The text by which a fuzzer knows an emulator that speaks its protocol.
set(protocol ${PROJECT_SOURCE_DIR}/emulator/protocol/protocol.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protocol})
file(SHA256 ${protocol} hash)
string(SUBSTRING ${hash} 0 8 hash)
set(braid_emulator_stamp "BRAID_EMULATOR_STAMP=\"(Braid) ${PROJECT_VERSION}, protocol ${hash}\"")

function(braid_warnings target)
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion
                                           $<$<BOOL:${BRAID_WERROR}>:-Werror>)
endfunction()

# braid_glob(VARIABLE PATTERN...) lists the files that match, so a new source file needs no entry.
function(braid_glob variable)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# braid_library(NAME [APART] SOURCES pattern... [EXCEPT file...] [PUBLIC ...] [PRIVATE ...])
# declares braid::NAME.
function(braid_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "APART" "" "SOURCES;EXCEPT;PUBLIC;PRIVATE")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "/.*" "" folder ${folder})
  braid_glob(sources ${arg_SOURCES})
  list(TRANSFORM arg_EXCEPT PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(REMOVE_ITEM sources ${arg_EXCEPT})

  add_library(braid_${name} STATIC ${sources})
  add_library(braid::${name} ALIAS braid_${name})
  target_include_directories(braid_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  target_compile_features(braid_${name} PUBLIC cxx_std_20)
  # These are only headers, so a user of the installed library does not need them.
  list(TRANSFORM arg_PRIVATE REPLACE "^(CLI11|nlohmann_json)::.+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(braid_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  braid_warnings(braid_${name})
  if(BRAID_SANITIZE AND folder MATCHES "^(solvers|stages)$")
    target_compile_options(braid_${name} PRIVATE -O1)
  endif()

  set_target_properties(braid_${name} PROPERTIES EXPORT_NAME ${name} BRAID_FOLDER ${folder})
  if(braid_solvers_only AND NOT folder STREQUAL solvers)
    return()
  elseif(arg_APART)
    set_property(GLOBAL APPEND PROPERTY braid_libraries_apart braid_${name})
  else()
    set_property(TARGET braid_all APPEND PROPERTY INTERFACE_LINK_LIBRARIES braid_${name})
  endif()
endfunction()

# braid_program(NAME SOURCES ... LIBRARIES ...) builds bin/NAME. It is installed, with shell
# completion, unless it is an emulator or an example, or serves the tests or benchmarks.
function(braid_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  braid_warnings(${name})

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^(fuzzers$|tools/)")
    set_target_properties(${name} PROPERTIES BRAID_INSTALLED ON)
    set_property(GLOBAL APPEND PROPERTY braid_programs ${name})
  endif()
endfunction()
