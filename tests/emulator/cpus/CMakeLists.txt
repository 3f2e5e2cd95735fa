braid_test(
  cpus
  SOURCES *.cpp
  LIBRARIES braid_test_emulation nlohmann_json::nlohmann_json
  NEEDS braid eclipser fuzzolic braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips
        braid-qemu-mipsel cross_targets test_targets)
