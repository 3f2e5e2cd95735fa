braid_library(
  stages
  SOURCES *.cpp detail/*.cpp detail/*/*.cpp
  EXCEPT concolic_tracer.cpp detail/concolic/trace_queue.cpp
  PUBLIC braid::observers
  PRIVATE fmt::fmt)

# Apart, so that a fuzzer without these stages does not need Z3.
braid_library(concolic SOURCES concolic/*.cpp concolic_tracer.cpp detail/concolic/*.cpp
              PUBLIC braid::solvers braid::stages)
