braid_program(
  braid
  SOURCES main.cpp run.cpp trace.cpp trace_inspection.cpp
  LIBRARIES braid::concolic braid::executors braid::fork_server braid::fuzzers fmt::fmt
            nlohmann_json::nlohmann_json)
