# The framework then serves only fuzzy-sat's command line.
if(braid_solvers_only)
  return()
endif()

braid_glob(sources *.cpp detail/*.cpp)
target_sources(braid_framework PRIVATE ${sources})
target_link_libraries(braid_framework PRIVATE PkgConfig::nats Threads::Threads)
