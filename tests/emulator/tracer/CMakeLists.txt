braid_test(tracer SOURCES *.cpp LIBRARIES braid_test_emulation NEEDS test_targets)
