braid_program(
  braid
  SOURCES main.cpp run.cpp
  LIBRARIES braid::executors braid::fuzzers fmt::fmt nlohmann_json::nlohmann_json)
