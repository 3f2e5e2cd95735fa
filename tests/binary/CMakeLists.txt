braid_test(symbols SOURCES *.cpp LIBRARIES braid::symbols fmt::fmt NEEDS report_targets)
