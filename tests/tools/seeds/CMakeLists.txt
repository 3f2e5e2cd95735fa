braid_target_group(seed_targets FLAGS -O1 -s -pthread)
braid_target(waiter x86_64 waiter.c)
braid_target(waiter_aarch64 aarch64 waiter.c -static)
braid_target(waiter_afl afl waiter.c)

braid_test(
  seeds
  SOURCES *.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-aarch64 seed_targets)
