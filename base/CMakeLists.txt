braid_library(base SOURCES *.cpp process/*.cpp records/*.cpp PRIVATE fmt::fmt PkgConfig::xxhash)
