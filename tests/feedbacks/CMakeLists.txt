braid_test(feedbacks SOURCES *.cpp LIBRARIES braid::feedbacks)
