braid_library(
  stages
  SOURCES mutations.cpp trim.cpp
  PUBLIC braid::observers)
