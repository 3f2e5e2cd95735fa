braid_library(feedbacks SOURCES *.cpp PUBLIC braid::observers)
