braid_tool(
  triage
  SOURCES *.cpp
  LIBRARIES braid::symbols braid_tool_replay braid_tool_support CLI11::CLI11
            nlohmann_json::nlohmann_json)
