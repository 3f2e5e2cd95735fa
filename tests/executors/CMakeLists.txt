braid_test(executors SOURCES *.cpp LIBRARIES braid_test_emulation NEEDS braid test_targets)
