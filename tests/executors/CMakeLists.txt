braid_test(
  executors
  SOURCES batches_test.cpp
          endings_test.cpp
          harness.cpp
          memory_test.cpp
          observers_test.cpp
          own_files_test.cpp
          probes_test.cpp
          restore_test.cpp
  LIBRARIES braid::executors
  NEEDS braid test_targets)
