braid_library(
  observers
  SOURCES edges.cpp trace_reader.cpp
  PUBLIC braid::expressions braid::framework)
