braid_test(eclipser SOURCES eclipser_test.cpp NEEDS braid eclipser test_targets)
