braid_test(framework SOURCES fuzzer_test.cpp LIBRARIES braid::feedbacks)
