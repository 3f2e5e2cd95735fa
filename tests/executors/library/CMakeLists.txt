set(versions ${CMAKE_CURRENT_SOURCE_DIR}/sample.map)
braid_target_group(library_targets TO libraries DEPENDS ${versions}
                   FLAGS -O2 -shared -fPIC -Wl,-soname,libsample.so.1,--version-script=${versions})
add_dependencies(library_targets firmware_packages)
foreach(toolchain x86_64 i386 armhf armel aarch64 mips mipsel)
  braid_target(${toolchain}/libsample.so.1 ${toolchain} sample.c)
endforeach()
braid_target(musl/libsample.so.1 armel sample.c -Wl,--hash-style=sysv -nostdlib
             -L${BRAID_CACHE}/firmware/root/lib/arm-linux-musleabi -lc)
braid_target(asan/libsample.so.1 x86_64 sample.c -fsanitize=address)

braid_test(
  library
  SOURCES *.cpp
  LIBRARIES braid::executor_support braid::elf nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips braid-qemu-mipsel
        library_targets)
