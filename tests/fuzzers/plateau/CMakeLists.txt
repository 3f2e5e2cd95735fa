braid_target_group(plateau_targets FROM targets TO plateau FLAGS -O2 -D_GNU_SOURCE)
braid_target(quiet_bugs x86_64 quiet_bugs.c -s)
braid_target(quiet_bugs_static x86_64 quiet_bugs.c -static)
braid_target(quiet_bugs_stripped x86_64 quiet_bugs.c -static -s)
braid_target(aftermath x86_64 aftermath.c -fno-builtin)
braid_target(far_away x86_64 far_away.c -s)
braid_target(blocked x86_64 blocked.c -s)
braid_target(chain x86_64 chain.c -s -fno-builtin)
braid_target(chunks x86_64 chunks.c -s)
braid_target(selectors x86_64 selectors.c -s)
braid_target(slow_checks x86_64 slow_checks.c -s)
braid_target(language x86_64 language.c -s)

braid_test(
  plateau
  SOURCES *.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid eclipser fuzzolic plateau_targets)
