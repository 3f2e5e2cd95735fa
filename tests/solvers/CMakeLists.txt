# This one links no Z3, which shows that the emulator need not.
braid_test(
  expressions
  SOURCES pool_test.cpp rewrite_test.cpp path_test.cpp
  LIBRARIES braid::expressions)

braid_test(
  solvers
  SOURCES analysis_test.cpp
          c_api_test.cpp
          c_client.c
          intervals_test.cpp
          oracle_test.cpp
          phases_test.cpp
          query_file_test.cpp
          random_terms.cpp
          solver_test.cpp
  LIBRARIES braid::solvers)

braid_test(
  fuzzy_sat_command
  SOURCES command_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS fuzzy-sat)
