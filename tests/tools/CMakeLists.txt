braid_test(
  braid
  SOURCES *.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid fuzzy-sat test_targets)
