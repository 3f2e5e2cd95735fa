# What all executors share.
braid_library(
  executor_support
  SOURCES detail/checked_records.cpp
          detail/containment/folder_snapshot.cpp
          detail/containment/quota.cpp
          detail/core_claim.cpp
          detail/counters.cpp
          detail/diagnosis.cpp
          detail/fixed_input.cpp
          detail/folder_tree.cpp
          detail/invocation.cpp
          detail/group_keeper.cpp
          detail/isolation.cpp
          detail/native_process.cpp
          detail/native_setup.cpp
          detail/processes.cpp
          detail/sanitizer_options.cpp
          detail/scratch.cpp
          detail/shared_segment.cpp
          detail/sysroot.cpp
          detail/watchdog.cpp
          detail/withheld_variables.cpp
  PUBLIC braid::observers
  PRIVATE fmt::fmt)
# For the emulators, whose forks are cheaper the less they link.
braid_keep_apart(detail/containment/folder_snapshot.cpp detail/containment/quota.cpp
                 detail/folder_tree.cpp detail/processes.cpp detail/sanitizer_options.cpp
                 detail/sysroot.cpp)

# Apart from the above, so that a harness need not link libseccomp.
braid_library(
  containment
  SOURCES detail/containment/call_broker.cpp
          detail/containment/child_watch.cpp
          detail/containment/file_calls.cpp
          detail/containment/held_call.cpp
          detail/containment/landlock.cpp
          detail/containment/native_containment.cpp
          detail/containment/refusals.cpp
          detail/containment/sandbox.cpp
          detail/containment/signal_calls.cpp
          detail/containment/syscall_filter.cpp
          detail/containment/temporary_names.cpp
          detail/containment/working_directory.cpp
  PUBLIC braid::executor_support
  PRIVATE fmt::fmt PkgConfig::seccomp)

add_subdirectory(fingerprints)
add_subdirectory(fork_server)
add_subdirectory(in_process)

# What the executor and the runtime in the emulator share.
braid_library(qemu_launch SOURCES qemu/guest_cpu.cpp qemu/launch.cpp PUBLIC braid::executor_support)

add_subdirectory(qemu/runtime)

braid_library(
  crashes
  SOURCES qemu/detail/crashes/arm_frames.cpp
          qemu/detail/crashes/blame.cpp
          qemu/detail/crashes/call_frames.cpp
          qemu/detail/crashes/code.cpp
          qemu/detail/crashes/code_file.cpp
          qemu/detail/crashes/code_layout.cpp
          qemu/detail/crashes/control_flow.cpp
          qemu/detail/crashes/crash_reader.cpp
          qemu/detail/crashes/go_frames.cpp
          qemu/detail/crashes/helpers.cpp
          qemu/detail/crashes/runtime_code.cpp
          qemu/detail/crashes/sanitizer_code.cpp
          qemu/detail/crashes/sanitizer_report.cpp
          qemu/detail/crashes/unwinder.cpp
  PUBLIC braid::symbols
  PRIVATE PkgConfig::dw)

braid_library(
  executors
  SOURCES qemu/detail/channel_backup.cpp
          qemu/detail/driver.cpp
          qemu/detail/emulator.cpp
          qemu/detail/emulator_process.cpp
          qemu/detail/emulator_search.cpp
          qemu/detail/probe_exchange.cpp
          qemu/detail/program.cpp
          qemu/detail/result_reader.cpp
          qemu/detail/setup.cpp
          qemu/detail/surroundings.cpp
          qemu/examiner.cpp
  PUBLIC braid::executor_support
  PRIVATE braid::containment braid::crashes braid::fingerprints braid::qemu_launch fmt::fmt)
set_source_files_properties(qemu/detail/emulator_search.cpp
                            PROPERTIES COMPILE_DEFINITIONS ${braid_emulator_stamp})
add_dependencies(braid_executors braid-qemu-x86_64)

# A program that Braid installs has the emulators beside it, and must not remember this build.
include(${PROJECT_SOURCE_DIR}/cmake/package/EmulatorFolder.cmake)
braid_emulator_folder_source(source ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
target_link_libraries(
  braid_executors
  INTERFACE $<BUILD_INTERFACE:$<$<NOT:$<BOOL:$<TARGET_PROPERTY:BRAID_INSTALLED>>>:${source}>>)
