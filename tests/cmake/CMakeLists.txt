braid_test(layers SOURCES *.cpp)
