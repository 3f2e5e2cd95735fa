braid_test(feedbacks SOURCES feedbacks_test.cpp LIBRARIES braid::feedbacks)
