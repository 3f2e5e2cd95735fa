# What all executors share.
braid_library(executor_support SOURCES detail/*.cpp library/*.cpp target/*.cpp
              PUBLIC braid::observers PRIVATE braid::protocol fmt::fmt)
# Whichever libraries a fuzzer names, it has an executor, and by default the cluster.
target_link_libraries(braid_executor_support INTERFACE braid::cluster)

# Apart from the above, so that a harness need not link libseccomp.
braid_library(
  containment
  SOURCES containment/*.cpp
  PUBLIC braid::executor_support braid::protocol
  PRIVATE fmt::fmt PkgConfig::seccomp)

add_subdirectory(captures)
add_subdirectory(fingerprints)
add_subdirectory(fork_server)
add_subdirectory(in_process)

braid_library(crashes SOURCES qemu/detail/crashes/*.cpp PUBLIC braid::executor_support
              braid::symbols)

braid_library(
  executors
  SOURCES qemu/*.cpp qemu/detail/*.cpp qemu/detail/sockets/*.cpp
  PUBLIC braid::captures braid::executor_support
  PRIVATE braid::containment braid::crashes braid::fingerprints fmt::fmt)
set_source_files_properties(qemu/detail/emulator_search.cpp
                            PROPERTIES COMPILE_DEFINITIONS ${braid_emulator_stamp})
add_dependencies(braid_executors braid-qemu-x86_64)

# A program that Braid installs has the emulators beside it, and must not remember this build.
include(${PROJECT_SOURCE_DIR}/cmake/package/EmulatorFolder.cmake)
braid_emulator_folder_source(source ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(
  braid_executors
  INTERFACE $<BUILD_INTERFACE:$<$<NOT:$<BOOL:$<TARGET_PROPERTY:BRAID_INSTALLED>>>:${source}>>)
