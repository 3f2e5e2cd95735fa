braid_library(feedbacks SOURCES new_edges.cpp PUBLIC braid::observers)
