braid_test(
  stages
  SOURCES havoc_test.cpp mutations_test.cpp trim_test.cpp
  LIBRARIES braid::stages braid::feedbacks)
