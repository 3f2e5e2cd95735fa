braid_test(
  emulator
  SOURCES *.cpp
  LIBRARIES braid_test_emulation nlohmann_json::nlohmann_json
  NEEDS braid test_targets)
