# The emulators. The runtime is compiled once, the models of QEMU's helpers once for each family of
# CPUs, and only the bridge for each CPU.
include(${PROJECT_SOURCE_DIR}/cmake/Qemu.cmake)
if(BRAID_SANITIZE)
  braid_borrow_emulators()
  return()
endif()

function(runtime_objects name)
  add_library(braid_qemu_${name} OBJECT ${ARGN})
  target_link_libraries(braid_qemu_${name} PUBLIC braid::qemu_launch braid::raw_elf)
  braid_warnings(braid_qemu_${name})
endfunction()

runtime_objects(
  runtime
  ${PROJECT_SOURCE_DIR}/executors/detail/containment/landlock.cpp
  address_space.cpp
  address_space_remap.cpp
  clock.cpp
  comparison_log.cpp
  containment/file_guard.cpp
  containment/file_uses.cpp
  containment/ledger.cpp
  containment/overlay.cpp
  containment/process_guard.cpp
  crashes.cpp
  descriptors.cpp
  edges.cpp
  execute.cpp
  file_cache.cpp
  file_journal.cpp
  files.cpp
  guest.cpp
  heap/allocation_calls.cpp
  heap/allocator.cpp
  heap/buffers.cpp
  heap/checker.cpp
  heap/chunks.cpp
  heap/origins.cpp
  heap/poison.cpp
  hooks.cpp
  huge_pages.cpp
  identity.cpp
  input_file.cpp
  jobs.cpp
  main_stack.cpp
  memory_meter.cpp
  memory_snapshot.cpp
  modules.cpp
  own_files.cpp
  page_pool.cpp
  page_set.cpp
  panics.cpp
  paths.cpp
  probe_sites.cpp
  probes.cpp
  runtime.cpp
  runtime_crashes.cpp
  runtime_syscalls.cpp
  served_files.cpp
  signals.cpp
  socket_path.cpp
  supervisor.cpp
  syscall_table.cpp
  tracer/code_map.cpp
  tracer/common_helpers.cpp
  tracer/elf_file.cpp
  tracer/helper_call.cpp
  tracer/library.cpp
  tracer/recipe.cpp
  tracer/recorder.cpp
  tracer/shadow_memory.cpp
  tracer/tables.cpp
  tracer/term.cpp
  tracer/tracer.cpp
  tracer/tracer_handlers.cpp
  tracer/tracer_ops.cpp
  tracer/tracer_syscalls.cpp
  tracer/vectors.cpp
  vfork.cpp
  x86_access.cpp)

runtime_objects(i386_models tracer/x86.cpp tracer/x86_flags.cpp tracer/x86_shuffles.cpp
                tracer/x86_vector_arithmetic.cpp)
runtime_objects(arm_models tracer/arm.cpp tracer/arm_packed.cpp tracer/arm_vectors.cpp)

set(bridge
    bridge/calling_convention.c
    bridge/faults.c
    bridge/heap.c
    bridge/memory.c
    bridge/probes.c
    bridge/process.c
    bridge/syscalls.c
    bridge/trace_decode.c
    bridge/trace_idioms.c
    bridge/trace_modes.c
    bridge/trace_pass.c
    bridge/trace_stubs.c
    bridge/translation.c)
set(i386_bridge bridge/x86.c bridge/x86_floats.c bridge/x86_vectors.c)
set(arm_bridge bridge/arm.c bridge/arm_trace.c)

# emulator(CPU FAMILY [SOURCE...]) builds bin/braid-qemu-CPU.
function(emulator cpu family)
  braid_patched_qemu(${cpu} ${family})
  add_library(braid_qemu_${cpu}_bridge OBJECT ${bridge} ${${family}_bridge} ${ARGN})
  target_link_libraries(braid_qemu_${cpu}_bridge PRIVATE qemu_${cpu}_headers)
  braid_warnings(braid_qemu_${cpu}_bridge)

  braid_program(
    braid-qemu-${cpu}
    SOURCES $<TARGET_OBJECTS:braid_qemu_${cpu}_bridge>
    LIBRARIES braid_qemu_runtime braid_qemu_${family}_models qemu_${cpu})
  # Fewer mappings make every fork cheaper.
  target_link_options(braid-qemu-${cpu} PRIVATE -static-libstdc++ -static-libgcc -pie
                      -Wl,--as-needed,-z,now)
endfunction()

emulator(x86_64 i386)
emulator(i386 i386 bridge/syscalls32.c)
emulator(arm arm bridge/syscalls32.c)
emulator(aarch64 arm)
