braid_library(
  fuzzers
  SOURCES afl_dialect.cpp afl_variables.cpp braid.cpp braid_native.cpp eclipser_dialect.cpp
  PUBLIC braid::cluster
  PRIVATE braid::concolic braid::executors braid::feedbacks braid::fork_server fmt::fmt)

# A fuzzer that wants only a dialect does not link the hybrid.
braid_keep_apart(braid.cpp braid_native.cpp)

add_subdirectory(harness)

add_subdirectory(examples EXCLUDE_FROM_ALL)

braid_program(
  eclipser
  SOURCES eclipser.cpp
  LIBRARIES braid::executors braid::feedbacks braid::fuzzers braid::stages)

braid_program(
  fuzzolic
  SOURCES fuzzolic.cpp fuzzolic_dialect.cpp
  LIBRARIES braid::concolic braid::executors braid::feedbacks braid::fuzzers braid::stages)
