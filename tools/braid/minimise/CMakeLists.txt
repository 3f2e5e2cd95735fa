braid_tool(minimise SOURCES *.cpp LIBRARIES braid_tool_replay braid_tool_support braid_tool_triage)
