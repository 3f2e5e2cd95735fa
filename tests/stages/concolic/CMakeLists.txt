braid_test(concolic SOURCES *.cpp LIBRARIES braid_test_emulation NEEDS test_targets)
