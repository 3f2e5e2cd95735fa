# A fuzzer that leaves the cluster out must not depend on libnats, whatever the linker's default.
set(nats "$<JOIN:$<TARGET_PROPERTY:PkgConfig::nats,INTERFACE_LINK_LIBRARIES>, >")
braid_library(
  cluster
  SOURCES *.cpp detail/*.cpp
  PUBLIC braid::framework "-Wl,--push-state,--as-needed ${nats} -Wl,--pop-state"
  PRIVATE fmt::fmt Threads::Threads)
target_include_directories(braid_cluster SYSTEM PRIVATE ${nats_INCLUDE_DIRS})
