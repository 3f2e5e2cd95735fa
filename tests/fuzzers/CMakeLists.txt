braid_test(eclipser SOURCES eclipser_test.cpp NEEDS braid eclipser test_targets)
braid_test(
  hybrid
  SOURCES hybrid_test.cpp
  LIBRARIES braid::concolic braid::executors braid::feedbacks braid::fuzzers
            nlohmann_json::nlohmann_json
  NEEDS braid test_targets)
