include(${PROJECT_SOURCE_DIR}/cmake/Qemu.cmake)
braid_patched_qemu(x86_64 i386)

add_library(
  braid_qemu_bridge OBJECT
  bridge/calling_convention.c
  bridge/memory.c
  bridge/probes.c
  bridge/process.c
  bridge/trace_decode.c
  bridge/trace_idioms.c
  bridge/trace_modes.c
  bridge/trace_pass.c
  bridge/trace_stubs.c
  bridge/translation.c
  bridge/x86.c
  bridge/x86_floats.c
  bridge/x86_vectors.c)
target_link_libraries(braid_qemu_bridge PRIVATE qemu_x86_64_headers)
braid_warnings(braid_qemu_bridge)

braid_program(
  braid-qemu-x86_64
  SOURCES address_space.cpp
          clock.cpp
          comparison_log.cpp
          descriptors.cpp
          edges.cpp
          execute.cpp
          file_cache.cpp
          file_journal.cpp
          files.cpp
          hooks.cpp
          identity.cpp
          input_file.cpp
          jobs.cpp
          memory_snapshot.cpp
          modules.cpp
          page_pool.cpp
          page_set.cpp
          probe_sites.cpp
          probes.cpp
          runtime.cpp
          runtime_syscalls.cpp
          served_files.cpp
          signals.cpp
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
          tracer/x86.cpp
          tracer/x86_flags.cpp
          tracer/x86_shuffles.cpp
          tracer/x86_vector_arithmetic.cpp
          vfork.cpp
          $<TARGET_OBJECTS:braid_qemu_bridge>
  LIBRARIES braid::qemu_launch qemu_x86_64)

# Fewer mappings make every fork cheaper.
target_link_options(braid-qemu-x86_64 PRIVATE -static-libstdc++ -static-libgcc -pie
                    -Wl,--as-needed,-z,now,--wrap=braid_gen_symbolic_pass)
