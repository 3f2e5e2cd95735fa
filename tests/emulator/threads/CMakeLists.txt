braid_target_group(thread_targets TO threads FLAGS -O1 -pthread -D_GNU_SOURCE)
set(cpus x86_64 i386 arm aarch64 mips)
set(toolchains x86_64 i386 armhf aarch64 mips)
foreach(cpu toolchain IN ZIP_LISTS cpus toolchains)
  braid_target(${cpu} ${toolchain} deeds.c)
  braid_target(family_${cpu} ${toolchain} family.c)
endforeach()
braid_target(static x86_64 deeds.c -static)
braid_target(time64 armhf deeds.c -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64)
braid_target(relay x86_64 relay.c)
braid_target(go x86_64 goroutines.go)

braid_test(
  threads
  SOURCES *.cpp
  LIBRARIES braid_test_emulation nlohmann_json::nlohmann_json
  NEEDS braid eclipser fuzzolic braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips
        thread_targets)
