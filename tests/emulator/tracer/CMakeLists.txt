braid_test(
  tracer
  SOURCES damaged_trace_test.cpp filter_test.cpp models_test.cpp tracer_test.cpp tracing.cpp
  LIBRARIES braid::concolic braid::executors
  NEEDS test_targets)
braid_test(
  fuzzolic
  SOURCES fuzzolic_test.cpp trace_command_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid fuzzolic fuzzy-sat test_targets)
