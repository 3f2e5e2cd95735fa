braid_library(
  fork_server
  SOURCES *.cpp detail/*.cpp
  PUBLIC braid::containment braid::executors
  PRIVATE fmt::fmt)
