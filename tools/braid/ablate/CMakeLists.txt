braid_tool(
  ablate
  SOURCES *.cpp */*.cpp
  LIBRARIES braid_tool_minimise braid_tool_page braid_tool_replay braid_tool_triage
            nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
