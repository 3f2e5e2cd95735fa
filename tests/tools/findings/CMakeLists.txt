braid_test(
  acting_on_findings
  SOURCES *.cpp
  LIBRARIES braid_tool_support nlohmann_json::nlohmann_json
  NEEDS braid rebuilt_targets)
