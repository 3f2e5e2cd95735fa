braid_program(
  fuzzy-sat
  SOURCES main.cpp options.cpp report.cpp run.cpp
  LIBRARIES braid::solvers CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(fuzzy-sat PRIVATE BRAID_VERSION="${PROJECT_VERSION}")
