braid_tool(
  report
  SOURCES *.cpp */*.cpp
  LIBRARIES braid::stages braid::symbols braid_tool_page braid_tool_support braid_tool_triage
            CLI11::CLI11 nlohmann_json::nlohmann_json)
