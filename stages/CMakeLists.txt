braid_library(
  stages
  SOURCES *.cpp bugs/*.cpp detail/*.cpp detail/*/*.cpp detail/*/*/*.cpp
  EXCEPT concolic_tracer.cpp detail/concolic/trace_queue.cpp
  PUBLIC braid::observers
  PRIVATE braid::elf fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# Every fuzzer knows the grammars of grammars/ by their names.
braid_glob(grammars grammars/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${grammars})
set(shipped "")
foreach(file ${grammars})
  cmake_path(GET file STEM name)
  file(READ ${file} json)
  string(APPEND shipped "{\"${name}\", R\"grammar(${json})grammar\"},\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/shipped_grammars.draft "${shipped}")
configure_file(${CMAKE_CURRENT_BINARY_DIR}/shipped_grammars.draft shipped_grammars.inc COPYONLY)
target_include_directories(braid_stages PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Apart, so that a fuzzer without these stages does not need Z3.
braid_library(concolic SOURCES concolic/*.cpp concolic_tracer.cpp detail/concolic/*.cpp
              PUBLIC braid::solvers braid::stages)
