braid_tool(replay SOURCES *.cpp LIBRARIES braid::fork_server braid::symbols)
