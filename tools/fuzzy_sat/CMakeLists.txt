braid_program(
  fuzzy-sat
  SOURCES main.cpp options.cpp report.cpp run.cpp
  LIBRARIES braid::framework braid::solvers CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
