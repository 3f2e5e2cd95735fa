braid_library(
  framework
  SOURCES *.cpp command_line/*.cpp loop/*.cpp schedulers/*.cpp seeds/*.cpp store/*.cpp team/*.cpp
  PUBLIC braid::base Boost::headers
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json PkgConfig::xxhash)

# Every program can print the completion scripts, for its own name.
set(scripts "")
foreach(shell bash fish zsh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS command_line/completion/${shell}.in)
  file(READ command_line/completion/${shell}.in script)
  string(APPEND scripts "{\"${shell}\", R\"script(${script})script\"},\n")
endforeach()
file(CONFIGURE OUTPUT completion_scripts.inc CONTENT "@scripts@" @ONLY)
set_source_files_properties(
  command_line/shell.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}
                              COMPILE_DEFINITIONS BRAID_VERSION="${PROJECT_VERSION}")
