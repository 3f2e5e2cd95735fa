add_library(braid_test_support STATIC EXCLUDE_FROM_ALL main.cpp files.cpp command.cpp targets.cpp)
target_include_directories(braid_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(
  braid_test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS BRAID_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
         BRAID_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(braid_test_support PUBLIC doctest::doctest)
braid_warnings(braid_test_support)

# Fixtures that run the real emulator and the real tracer in the test's own process.
add_library(braid_test_emulation STATIC EXCLUDE_FROM_ALL harness.cpp tracing.cpp)
target_link_libraries(braid_test_emulation PUBLIC braid_test_support braid::concolic
                                                  braid::executors)
target_compile_options(braid_test_emulation PRIVATE -O1)
braid_warnings(braid_test_emulation)
