braid_tool(
  triage
  SOURCES commands.cpp crash_runner.cpp frame_names.cpp groups.cpp last_words.cpp listing.cpp
          native_run.cpp packages.cpp triage.cpp
  LIBRARIES braid::containment braid::fork_server braid::symbols braid_tool_support CLI11::CLI11 nlohmann_json::nlohmann_json)
