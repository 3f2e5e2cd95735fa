braid_target_group(minimise_targets FLAGS -O1 -s)
braid_target(sieve x86_64 sieve.c)
braid_target(sieve_aarch64 aarch64 sieve.c)
braid_target(sieve_afl afl sieve.c)

braid_test(
  minimise
  SOURCES *.cpp
  LIBRARIES braid_tool_minimise nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-aarch64 minimise_targets)
