add_library(cluster_model STATIC EXCLUDE_FROM_ALL model_node.cpp)
target_include_directories(cluster_model PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cluster_model PUBLIC braid::cluster fmt::fmt)
braid_warnings(cluster_model)

# For bench/cluster.py.
add_executable(cluster_simulation EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/cluster/nodes.cpp)
target_link_libraries(cluster_simulation PRIVATE cluster_model)
set_target_properties(cluster_simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                    ${PROJECT_BINARY_DIR}/tests)
braid_warnings(cluster_simulation)
add_dependencies(tests cluster_simulation)

set(rooms ${PROJECT_BINARY_DIR}/targets/rooms)
add_custom_command(OUTPUT ${rooms} DEPENDS rooms.c VERBATIM
                   COMMAND ${CMAKE_C_COMPILER} -O2 -s ${CMAKE_CURRENT_SOURCE_DIR}/rooms.c -o ${rooms})
add_custom_target(target_rooms DEPENDS ${rooms})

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
  NEEDS braid native_targets target_rooms without_cluster)
