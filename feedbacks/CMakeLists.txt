braid_library(feedbacks SOURCES new_edges.cpp new_keyword.cpp PUBLIC braid::observers)
