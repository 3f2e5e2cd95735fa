add_subdirectory(../../targets/cross cross)

braid_test(
  cpus
  SOURCES ../tracer/tracing.cpp ../../executors/harness.cpp executor_test.cpp firmware_test.cpp memory_test.cpp
          probes_test.cpp solving_test.cpp tracer_test.cpp
  LIBRARIES braid::concolic braid::executors nlohmann_json::nlohmann_json
  NEEDS braid eclipser fuzzolic braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 cross_targets)
