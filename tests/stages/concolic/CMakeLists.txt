braid_test(
  concolic
  SOURCES *.cpp
  LIBRARIES braid_test_emulation braid::feedbacks nlohmann_json::nlohmann_json
  NEEDS test_targets)
