braid_target_group(open_targets FROM targets TO open FLAGS -O1)
foreach(pair x86_64:x86_64 i386:i386 arm:armhf aarch64:aarch64 mips:mips)
  string(REPLACE ":" ";" pair ${pair})
  list(GET pair 0 cpu)
  list(GET pair 1 toolchain)
  braid_target(${cpu}/hooked ${toolchain} hooked.c)
  braid_target(${cpu}/hidden ${toolchain} hidden.c -O0)
endforeach()
braid_target(sealed x86_64 sealed.c -O0)
braid_target(nested x86_64 nested.c -O0)
braid_target(stuck x86_64 stuck.c)
braid_target(sealer.so x86_64 sealer.c -shared -fPIC)

braid_test(
  open
  SOURCES *.cpp
  LIBRARIES braid_test_emulation braid::stages braid::feedbacks nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips examples
        open_targets)
