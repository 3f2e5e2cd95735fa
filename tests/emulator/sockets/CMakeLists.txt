braid_target_group(socket_targets TO sockets FLAGS -O1 -pthread -D_GNU_SOURCE)
set(cpus x86_64 i386 arm aarch64 mips)
set(toolchains x86_64 i386 armhf aarch64 mips)
foreach(cpu toolchain IN ZIP_LISTS cpus toolchains)
  braid_target(${cpu} ${toolchain} talker.c)
endforeach()
braid_target(static i386 talker.c -static)

braid_test(
  sockets
  SOURCES *.cpp
  LIBRARIES braid_test_emulation
  NEEDS braid fuzzolic braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips
        socket_targets)
