# braid_tool(NAME SOURCES ... LIBRARIES ...) declares braid_tool_NAME, a part of the `braid` command
# that tests can link too. It is not installed.
function(braid_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  braid_glob(sources ${arg_SOURCES})
  add_library(braid_tool_${name} STATIC ${sources})
  target_include_directories(braid_tool_${name} PUBLIC ${PROJECT_SOURCE_DIR}/tools/braid)
  target_link_libraries(braid_tool_${name} PUBLIC ${arg_LIBRARIES} fmt::fmt)
  braid_warnings(braid_tool_${name})
endfunction()

braid_tool(support SOURCES support/*.cpp LIBRARIES braid::executors)
foreach(folder ablate check minimise page replay report triage)
  add_subdirectory(${folder})
endforeach()

braid_program(
  braid
  SOURCES main.cpp run.cpp trace.cpp trace_inspection.cpp
  LIBRARIES braid::concolic braid::fuzzers braid_tool_ablate braid_tool_check
            braid_tool_minimise braid_tool_replay braid_tool_report braid_tool_support
            braid_tool_triage nlohmann_json::nlohmann_json)
