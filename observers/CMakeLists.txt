braid_library(observers SOURCES *.cpp PUBLIC braid::expressions braid::framework PRIVATE fmt::fmt)
# A harness does not link the expressions.
braid_keep_apart(trace_reader.cpp)
