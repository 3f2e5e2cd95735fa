braid_library(
  fuzzers
  SOURCES afl_dialect.cpp braid.cpp
  PUBLIC braid::framework
  PRIVATE braid::executors braid::feedbacks braid::stages fmt::fmt)
