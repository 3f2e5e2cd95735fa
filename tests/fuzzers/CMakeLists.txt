braid_target_group(fuzzolic_targets FROM targets FLAGS -O2 -s -D_GNU_SOURCE)
braid_target(cin_number x86_64 cin_number.cpp)
braid_target(two_halves x86_64 two_halves.c)

braid_test(
  eclipser
  SOURCES eclipser_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid eclipser fuzzolic test_targets)
braid_test(
  fuzzolic
  SOURCES fuzzolic_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid fuzzolic test_targets fuzzolic_targets)
braid_test(
  hybrid
  SOURCES hybrid_test.cpp
  LIBRARIES braid::concolic braid::executors braid::feedbacks braid::fuzzers
            nlohmann_json::nlohmann_json
  NEEDS braid test_targets)
braid_test(wiring WHOLE SOURCES wiring_test.cpp)  # Its cases share a precompiled header.
target_compile_definitions(wiring_test PRIVATE BRAID_COMPILER="${CMAKE_CXX_COMPILER}")
braid_test(examples SOURCES examples_test.cpp NEEDS examples)
braid_test(manual SOURCES manual_test.cpp NEEDS braid eclipser fuzzolic fuzzy-sat)
braid_test(puzzles SOURCES puzzles_test.cpp NEEDS braid test_targets)
braid_test(
  afl_dialect
  SOURCES afl_dialect_test.cpp
  LIBRARIES braid::fuzzers
  NEEDS braid test_targets)
