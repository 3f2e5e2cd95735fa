add_custom_target(rebuilt_targets)

set(x86_64_tools "")
set(i386_tools i686-linux-gnu-)
set(thumb_tools arm-linux-gnueabihf-)
set(aarch64_tools aarch64-linux-gnu-)

# rebuilt_target(CPU NAME SOURCE [FLAG...]) builds targets/rebuilt/CPU/NAME.
function(rebuilt_target cpu name source)
  set(compiler ${${cpu}_tools}gcc -O2 -w)
  if(cpu STREQUAL afl)
    set(compiler afl-clang-fast -O2 -w)
  elseif(cpu STREQUAL rust)
    set(compiler rustc -O)
  elseif(cpu STREQUAL rust_debug)
    set(compiler rustc)
  elseif(cpu STREQUAL go)
    set(compiler ${CMAKE_COMMAND} -E env CGO_ENABLED=0
                 GOCACHE=${PROJECT_BINARY_DIR}/targets/triage/go-cache go build)
  elseif(source MATCHES "\\.cpp$")
    set(compiler ${${cpu}_tools}g++ -O2 -w)
  endif()
  set(output ${PROJECT_BINARY_DIR}/targets/rebuilt/${cpu}/${name})
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/targets/${source})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/targets/rebuilt/${cpu})
  add_custom_command(OUTPUT ${output} DEPENDS ${source} VERBATIM
                     COMMAND ${compiler} -o ${output} ${source} ${ARGN})
  target_sources(rebuilt_targets PRIVATE ${output})
endfunction()

foreach(release before after)
  foreach(cpu x86_64 i386 thumb aarch64)
    rebuilt_target(${cpu} ${release}.stripped ${release}.c -s)
  endforeach()
  rebuilt_target(x86_64 ${release}.named ${release}.c)
  rebuilt_target(x86_64 ${release}.static ${release}.c -s -static)
  rebuilt_target(x86_64 ${release}.unoptimised ${release}.c -s -O0 -no-pie)
  rebuilt_target(afl ${release} ${release}.c)
  rebuilt_target(rust ${release} ${release}.rs)
endforeach()
foreach(release OLD NEW)
  string(TOLOWER ${release} name)
  rebuilt_target(x86_64 library.${name} library.cpp -O0 -D${release})
  rebuilt_target(x86_64 library.${name}.stripped library.cpp -O0 -s -D${release})
  rebuilt_target(rust_debug library.${name} library.rs --cfg ${name})
  rebuilt_target(rust library.${name}.stripped library.rs -C strip=symbols --cfg ${name})
  rebuilt_target(i386 stack.${name} stack.c -s -fstack-protector-strong -D${release})
  rebuilt_target(i386 stack.${name}.static stack.c -s -static -fstack-protector-strong -D${release})
endforeach()
rebuilt_target(go library library.go)
rebuilt_target(x86_64 before.debug before.c -O0 -g)
rebuilt_target(x86_64 before.optimised before.c -O3 -g)
rebuilt_target(x86_64 replaced.stripped before.c -s -DREPLACED)
rebuilt_target(x86_64 replaced.named before.c -DREPLACED)
rebuilt_target(afl stalls stalls.c)
rebuilt_target(afl stalls.sanitized stalls.c -fsanitize=address)
rebuilt_target(x86_64 failures failures.c -g)
rebuilt_target(x86_64 failures.sanitized failures.c -g -fsanitize=address)

braid_test(
  fingerprints
  SOURCES known_file_test.cpp rebuild_test.cpp
  LIBRARIES braid_tool_support nlohmann_json::nlohmann_json
  NEEDS braid-qemu-x86_64 braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 rebuilt_targets)

braid_test(
  acting_on_findings
  SOURCES commands_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid rebuilt_targets)
