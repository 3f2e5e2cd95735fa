braid_target_group(differential_targets FROM targets TO differential FLAGS -O1 -D_GNU_SOURCE -pthread
                   DEPENDS targets/interpreter.h)
set(sources interpreter.c descriptors.c futexes.c mappings.c signals.c)
braid_target(x86_64 x86_64 ${sources})
braid_target(i386 i386 ${sources})
braid_target(arm armhf ${sources} -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64)
braid_target(aarch64 aarch64 ${sources} -static)
braid_target(mips mips ${sources})

set(cpus x86_64 i386 arm aarch64 mips mipsel)
set(toolchains x86_64 i386 armhf aarch64 mips mipsel)
foreach(cpu toolchain IN ZIP_LISTS cpus toolchains)
  braid_target(constants_${cpu} ${toolchain} constants.c)
endforeach()
braid_target(constants_time64 mips constants.c -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64)

braid_test(
  differential
  SOURCES *.cpp
  LIBRARIES braid_test_emulation
  NEEDS braid braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips braid-qemu-mipsel
        differential_targets)
