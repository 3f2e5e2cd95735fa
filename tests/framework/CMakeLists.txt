braid_test(framework SOURCES *.cpp LIBRARIES braid::feedbacks fmt::fmt)
