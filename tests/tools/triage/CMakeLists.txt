# The tests learn the true names of a stripped program's frames from its unstripped copy.
braid_target_group(triage_targets FROM targets TO triage KEEP_UNSTRIPPED
                   FLAGS -O2 -g -fomit-frame-pointer -fno-builtin -D_GNU_SOURCE)

set(cpus x86_64 i386 thumb arm aarch64 mips mips16)
set(toolchains x86_64 i386 armhf armel aarch64 mips mips16)
foreach(cpu toolchain IN ZIP_LISTS cpus toolchains)
  set(folder ${PROJECT_BINARY_DIR}/targets/triage/${cpu})
  braid_target(${cpu}/libfatal.so ${toolchain} fatal.c -shared -fPIC)
  braid_target(${cpu}/helpers ${toolchain} helpers.c -L${folder} -lfatal -Wl,-rpath,$ORIGIN
               DEPENDS ${folder}/libfatal.so)
  braid_target(${cpu}/helpers_static ${toolchain} helpers.c fatal.c -static)
  braid_target(${cpu}/children ${toolchain} children.c)
  braid_target(${cpu}/faults ${toolchain} faults.c -fstack-protector-strong)
  braid_target(${cpu}/faults_static ${toolchain} faults.c -fstack-protector-strong -static)
  braid_target(${cpu}/five_bugs ${toolchain} five_bugs.c)
  braid_target(${cpu}/heap ${toolchain} heap.c)
  braid_target(${cpu}/records ${toolchain} records.c)
  if(NOT cpu MATCHES "^(arm|mips16)$")
    braid_target(${cpu}/throws ${toolchain} throws.cpp)
  endif()
  if(NOT cpu MATCHES "^(thumb|mips16)$")
    braid_target(${cpu}/go ${toolchain} panics.go)
  endif()
endforeach()
braid_target(x86_64/faults_unoptimised x86_64 faults.c -fstack-protector-strong -O0 -no-pie)
braid_target(thumb/faults_unoptimised armhf faults.c -fstack-protector-strong -O0 -no-pie)
braid_target(x86_64/faults_no_tables x86_64 faults.c -fstack-protector-strong
             -fno-asynchronous-unwind-tables)
braid_target(x86_64/returns x86_64 returns.c)
braid_target(i386/returns i386 returns.c)
braid_target(x86_64/throws_static x86_64 throws.cpp -static)
braid_target(x86_64/heap_static x86_64 heap.c -static)
braid_target(afl/five_bugs afl five_bugs.c)
braid_target(afl/records afl records.c -fsanitize=address)
braid_target(x86_64/session x86_64 session.c)
braid_target(x86_64/surroundings x86_64 surroundings.c)
braid_target(x86_64/helpers_unoptimised x86_64 helpers.c fatal.c -O0 -no-pie)
braid_target(x86_64/unsanitized x86_64 sanitized.c)
braid_target(x86_64/asan x86_64 sanitized.c -fsanitize=address)
braid_target(x86_64/asan_clang clang sanitized.c -fsanitize=address)
braid_target(x86_64/asan_static x86_64 sanitized.c -fsanitize=address -static-libasan)
braid_target(x86_64/ubsan x86_64 sanitized.c -fsanitize=undefined)
braid_target(x86_64/ubsan_clang clang sanitized.c -fsanitize=undefined)
braid_target(x86_64/ubsan_static x86_64 sanitized.c -fsanitize=undefined -static-libubsan)
braid_target(x86_64/rust x86_64 panics.rs -O)
braid_target(x86_64/rust_unoptimised x86_64 panics.rs)
braid_target(x86_64/rust_static x86_64 panics.rs -O -C target-feature=+crt-static)
braid_target(x86_64/rust_abort x86_64 panics.rs -O -C panic=abort)

braid_test(
  triage
  SOURCES *.cpp
  EXCEPT command_test.cpp
  LIBRARIES braid::crashes braid_tool_triage
  NEEDS braid-qemu-x86_64 braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips
        braid-qemu-mipsel triage_targets)

braid_test(
  triage_command
  SOURCES command_test.cpp
  LIBRARIES braid::base nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips
        braid-qemu-mipsel triage_targets)
