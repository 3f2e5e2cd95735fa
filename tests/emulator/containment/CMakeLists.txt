braid_target_group(containment_targets FROM targets FLAGS -O2 -D_GNU_SOURCE -pthread)
braid_target(deeds x86_64 deeds.c)
braid_target(deeds_afl afl deeds.c)
braid_target(deeds_arm armhf deeds.c -D_FILE_OFFSET_BITS=64)
braid_target(deeds_i386 i386 deeds.c -static)
braid_target(deeds_mips mips deeds.c -D_FILE_OFFSET_BITS=64)
braid_target(deeds_asan afl deeds.c ENVIRONMENT AFL_USE_ASAN=1)
braid_target(no_landlock x86_64 no_landlock.c)
braid_target(old_landlock x86_64 old_landlock.c -shared -fPIC)
braid_target(lazy_plugin x86_64 lazy_plugin.c -shared -fPIC -Wl,-z,lazy)

# A fork server needs some instrumented code, so the Rust program is linked with a little C.
braid_target(panics_afl x86_64 panics.rs -Clinker=afl-clang-fast -Clink-dead-code
             -Clink-arg=${CMAKE_CURRENT_SOURCE_DIR}/targets/lazy_plugin.c
             -Clink-arg=-Dnot_installed=abort)

braid_test(
  containment
  SOURCES *.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-arm braid-qemu-i386 braid-qemu-mips containment_targets)
