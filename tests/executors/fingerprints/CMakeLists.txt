# Each program comes in two releases, and in several builds of each.
braid_target_group(rebuilt_targets FROM targets TO rebuilt FLAGS -O2)
foreach(release before after)
  braid_target(x86_64/${release}.stripped x86_64 ${release}.c -s)
  braid_target(i386/${release}.stripped i386 ${release}.c -s)
  braid_target(thumb/${release}.stripped armhf ${release}.c -s)
  braid_target(aarch64/${release}.stripped aarch64 ${release}.c -s)
  braid_target(mips/${release}.stripped mips ${release}.c -s)
  braid_target(mips16/${release}.stripped mips16 ${release}.c -s)
  braid_target(x86_64/${release}.named x86_64 ${release}.c)
  braid_target(x86_64/${release}.static x86_64 ${release}.c -s -static)
  braid_target(x86_64/${release}.unoptimised x86_64 ${release}.c -s -O0 -no-pie)
  braid_target(afl/${release} afl ${release}.c)
  braid_target(rust/${release} x86_64 ${release}.rs -O)
endforeach()
foreach(release OLD NEW)
  string(TOLOWER ${release} name)
  braid_target(x86_64/library.${name} x86_64 library.cpp -O0 -D${release})
  braid_target(x86_64/library.${name}.stripped x86_64 library.cpp -O0 -s -D${release})
  braid_target(rust_debug/library.${name} x86_64 library.rs --cfg ${name})
  braid_target(rust/library.${name}.stripped x86_64 library.rs -O -C strip=symbols --cfg ${name})
  braid_target(i386/stack.${name} i386 stack.c -s -fstack-protector-strong -D${release})
  braid_target(i386/stack.${name}.static i386 stack.c -s -static
               -fstack-protector-strong -D${release})
endforeach()
braid_target(go/library x86_64 library.go)
braid_target(x86_64/before.debug x86_64 before.c -O0 -g)
braid_target(x86_64/before.optimised x86_64 before.c -O3 -g)
braid_target(x86_64/replaced.stripped x86_64 before.c -s -DREPLACED)
braid_target(x86_64/replaced.named x86_64 before.c -DREPLACED)
braid_target(afl/stalls afl stalls.c)
braid_target(afl/stalls.sanitized afl stalls.c -fsanitize=address)
braid_target(x86_64/failures x86_64 failures.c -g)
braid_target(x86_64/failures.sanitized x86_64 failures.c -g -fsanitize=address)

braid_test(
  fingerprints
  SOURCES *.cpp
  LIBRARIES braid_tool_replay nlohmann_json::nlohmann_json
  NEEDS braid-qemu-x86_64 braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 braid-qemu-mips
        braid-qemu-mipsel rebuilt_targets)
