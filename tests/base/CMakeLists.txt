braid_test(base SOURCES *.cpp LIBRARIES braid::base fmt::fmt)
