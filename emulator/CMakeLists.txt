# patches/ adds hook calls to QEMU, bridge/ reaches into it from C, and protocol/ is the memory
# shared with the fuzzer. native/ is the fast translator, kernel/ has the system calls, and
# instrument/ has edges, comparisons and probes.
#
# Changing the runtime only relinks the emulators. Changing the patches rebuilds QEMU in a new folder
# of the cache, and the old one can be deleted.
#
# A new CPU needs an entry in protocol/guest_cpu.cpp, a patch for its front end, a folder in cpus/,
# and its calling convention and system calls in the bridge. The rest of the runtime is compiled
# once, and sees each call in the terms of the host.

# The runtime is compiled once, the models of QEMU's helpers once for each family of CPUs, and only
# the bridge for each CPU.
add_subdirectory(protocol)

include(${PROJECT_SOURCE_DIR}/cmake/Qemu.cmake)

# emulator_objects(NAME PATTERN...) declares braid_qemu_NAME.
function(emulator_objects name)
  braid_glob(sources ${ARGN})
  add_library(braid_qemu_${name} OBJECT ${sources})
  target_link_libraries(braid_qemu_${name} PUBLIC braid::protocol)
  braid_warnings(braid_qemu_${name})
endfunction()

emulator_objects(runtime *.cpp containment/*.cpp heap/*.cpp instrument/*.cpp
                 kernel/*.cpp kernel/*/*.cpp snapshot/*.cpp tracer/*.cpp tracer/*/*.cpp)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS ${braid_emulator_stamp})

emulator_objects(decoder native/decoder/*.cpp)
target_link_libraries(braid_qemu_decoder PUBLIC Zydis::Zydis)

# A build with sanitizers has the runtime only for its unit tests.
if(BRAID_SANITIZE)
  braid_borrow_emulators()
  return()
endif()

emulator_objects(native native/*.cpp)
emulator_objects(x86_models cpus/x86/*.cpp)
emulator_objects(arm_models cpus/arm/*.cpp)
emulator_objects(mips_models cpus/mips/*.cpp)

# emulator(CPU FAMILY QEMU_TARGET) builds bin/braid-qemu-CPU. FAMILY is the folder under cpus/, and
# QEMU_TARGET the one under QEMU's target/.
function(emulator cpu family qemu_target)
  braid_patched_qemu(${cpu} ${qemu_target})
  set(hand_over native/absent.c)
  if(cpu STREQUAL x86_64)
    set(hand_over native/hand_over.c)
  endif()
  emulator_objects(${cpu}_bridge bridge/*.c bridge/tracing/*.c cpus/${family}/*.c ${hand_over}
                   ${ARGN})
  target_link_libraries(braid_qemu_${cpu}_bridge PRIVATE qemu_${cpu}_headers)

  braid_program(
    braid-qemu-${cpu}
    SOURCES $<TARGET_OBJECTS:braid_qemu_${cpu}_bridge>
    LIBRARIES braid_qemu_runtime braid_qemu_${family}_models qemu_${cpu})
  # Fewer mappings make every fork cheaper.
  list(TRANSFORM elf_STATIC_LIBRARIES REPLACE ".+" "-l:lib\\0.a" OUTPUT_VARIABLE static_libelf)
  target_link_libraries(braid-qemu-${cpu} PRIVATE braid::elf ${static_libelf})
  target_link_options(braid-qemu-${cpu} PRIVATE -static-libstdc++ -static-libgcc -pie
                      -Wl,--as-needed,-z,now)
  # Or else it would look for libraries in the cache, and in the target's working directory.
  set_target_properties(braid-qemu-${cpu} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
  set_property(GLOBAL APPEND PROPERTY braid_emulators braid-qemu-${cpu})
endfunction()

emulator(x86_64 x86 i386)
target_link_libraries(braid-qemu-x86_64 PRIVATE braid_qemu_native braid_qemu_decoder)
emulator(i386 x86 i386 cpus/syscalls32.c)
emulator(arm arm arm cpus/syscalls32.c)
emulator(aarch64 arm arm)
emulator(mips mips mips cpus/syscalls32.c)
emulator(mipsel mips mips cpus/syscalls32.c)
