braid_library(base SOURCES *.cpp process/*.cpp records/*.cpp PRIVATE fmt::fmt PkgConfig::xxhash)
# These need shared libraries. An emulator links only what it uses, since that makes forks cheaper.
braid_keep_apart(bytes.cpp files.cpp progress_bar.cpp records/finding.cpp
                 records/socket_endpoint.cpp text.cpp whole_file.cpp)
