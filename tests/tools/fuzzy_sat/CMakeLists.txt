braid_test(fuzzy_sat_command SOURCES *.cpp LIBRARIES nlohmann_json::nlohmann_json NEEDS fuzzy-sat)
