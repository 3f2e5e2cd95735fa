braid_library(observers SOURCES edges.cpp PUBLIC braid::framework)
