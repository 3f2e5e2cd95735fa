braid_tool(check SOURCES *.cpp LIBRARIES braid_tool_replay braid_tool_support
           nlohmann_json::nlohmann_json)
