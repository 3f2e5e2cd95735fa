braid_test(
  stages
  SOURCES comparison_stages_test.cpp
          frontier_test.cpp
          grey_parts_test.cpp
          grey_search_test.cpp
          havoc_test.cpp
          kinds_test.cpp
          mutations_test.cpp
          operands_test.cpp
          peers_test.cpp
          trim_test.cpp
          yield_test.cpp
  LIBRARIES braid::stages braid::feedbacks rapidcheck)
set_tests_properties(stages PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=1000")
