braid_test(
  braid
  SOURCES bad_input_test.cpp campaign_test.cpp invisibility_test.cpp surroundings_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid test_targets)
