braid_test(
  stages
  SOURCES *.cpp
  LIBRARIES braid::stages braid::feedbacks rapidcheck
  ENVIRONMENT "RC_PARAMS=seed=1 max_success=1000")
