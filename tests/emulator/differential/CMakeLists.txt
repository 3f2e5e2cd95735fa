braid_target_group(differential_targets FROM targets TO differential FLAGS -O1 -D_GNU_SOURCE -pthread
                   DEPENDS targets/interpreter.h)
set(sources interpreter.c descriptors.c futexes.c mappings.c signals.c)
braid_target(x86_64 x86_64 ${sources})
braid_target(i386 i386 ${sources})
braid_target(arm armhf ${sources} -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64)
braid_target(aarch64 aarch64 ${sources} -static)

braid_test(
  differential
  SOURCES *.cpp
  LIBRARIES braid_test_emulation
  NEEDS braid braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 differential_targets)
