add_library(cluster_model STATIC EXCLUDE_FROM_ALL model_node.cpp)
target_include_directories(cluster_model PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cluster_model PUBLIC braid::cluster fmt::fmt)
braid_warnings(cluster_model)

# bench/cluster.py runs this simulation.
add_executable(cluster_simulation EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/cluster/nodes.cpp)
target_link_libraries(cluster_simulation PRIVATE cluster_model)
set_target_properties(cluster_simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                    ${PROJECT_BINARY_DIR}/tests)
braid_warnings(cluster_simulation)
add_dependencies(tests cluster_simulation)

braid_target_group(cluster_targets)
braid_target(rooms x86_64 rooms.c -O2 -s)

# Some compilers link every library that is named, so the test makes this one do so.
braid_program(without_cluster SOURCES programs/without_cluster.cpp LIBRARIES braid::braid)
target_link_options(without_cluster PRIVATE -Wl,--no-as-needed)
set_target_properties(without_cluster PROPERTIES EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY
                                                                     ${PROJECT_BINARY_DIR}/tests)

braid_test(
  cluster
  SOURCES *.cpp
  EXCEPT model_node.cpp
  LIBRARIES cluster_model nlohmann_json::nlohmann_json PkgConfig::nats
  NEEDS braid native_targets cluster_targets without_cluster)
