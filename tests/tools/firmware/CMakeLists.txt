braid_target_group(router_targets TO routers FLAGS -Os -s -D_GNU_SOURCE)

set(packages ${BRAID_CACHE}/firmware-mipsel)
add_custom_target(
  router_packages VERBATIM
  COMMAND ${PROJECT_SOURCE_DIR}/cmake/fetch-firmware.sh ${packages} mipsel
  COMMAND ln -sfn ${packages}/root ${PROJECT_BINARY_DIR}/targets/routers/packages)
add_dependencies(router_targets router_packages)

# These flags do what musl's specs file does once it is installed.
set(musl_lib ${packages}/root/usr/lib/mipsel-linux-musl)
set(musl -nostdinc -isystem ${packages}/root/usr/include/mipsel-linux-musl -nostdlib -lgcc
         -L${packages}/root/lib/mipsel-linux-musl -lc)
braid_target(glibc mips daemon.c)
braid_target(musl mips16 daemon.c ${musl_lib}/crt1.o ${musl_lib}/crti.o ${musl} ${musl_lib}/crtn.o
             -Wl,--dynamic-linker=/lib/ld-musl-mipsel.so.1)
braid_target(libdaemon.so mips16 daemon.c -shared -fPIC ${musl})
# Debian has no uClibc, so this only has its name.
braid_target(for_uclibc.so mipsel daemon.c -shared -fPIC -nostdlib -Wl,-soname,libc.so.0)

braid_test(
  firmware
  SOURCES *.cpp
  LIBRARIES braid::base nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-mips braid-qemu-mipsel router_targets)
