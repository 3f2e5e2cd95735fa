add_custom_target(triage_targets)

set(x86_64_tools "")
set(i386_tools i686-linux-gnu-)
set(thumb_tools arm-linux-gnueabihf-)
set(arm_tools arm-linux-gnueabi-)
set(aarch64_tools aarch64-linux-gnu-)

# triage_target(CPU NAME SOURCE [FLAG...]) builds targets/triage/CPU/NAME as programs are shipped,
# and NAME.full, which is the same before it was stripped.
function(triage_target cpu name source)
  set(compiler gcc)
  if(cpu STREQUAL afl)
    set(compiler afl-clang-fast)
  elseif(source MATCHES "\\.cpp$")
    set(compiler g++)
  elseif(name MATCHES "_clang$")
    set(compiler clang)
  endif()
  set(output ${PROJECT_BINARY_DIR}/targets/triage/${cpu}/${name})
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/targets/${source})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/targets/triage/${cpu})
  add_custom_command(OUTPUT ${output} DEPENDS ${source} VERBATIM
                     COMMAND ${${cpu}_tools}${compiler} -O2 -g -w -fomit-frame-pointer -fno-builtin
                             -D_GNU_SOURCE ${source} -o ${output}.full ${ARGN}
                     COMMAND ${${cpu}_tools}strip ${output}.full -o ${output})
  target_sources(triage_targets PRIVATE ${output})
endfunction()

# other_target(CPU NAME SOURCE COMMAND...) is the same for another language. The command is given
# `-o OUTPUT SOURCE`.
function(other_target cpu name source)
  set(output ${PROJECT_BINARY_DIR}/targets/triage/${cpu}/${name})
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/targets/${source})
  add_custom_command(OUTPUT ${output} DEPENDS ${source} VERBATIM
                     COMMAND ${ARGN} -o ${output}.full ${source}
                     COMMAND ${${cpu}_tools}strip ${output}.full -o ${output})
  target_sources(triage_targets PRIVATE ${output})
endfunction()

set(fatal ${CMAKE_CURRENT_SOURCE_DIR}/targets/fatal.c)
foreach(cpu x86_64 i386 thumb arm aarch64)
  set(folder ${PROJECT_BINARY_DIR}/targets/triage/${cpu})
  triage_target(${cpu} libfatal.so fatal.c -shared -fPIC)
  triage_target(${cpu} helpers helpers.c -L${folder} -lfatal -Wl,-rpath,$ORIGIN)
  add_custom_command(OUTPUT ${folder}/helpers APPEND DEPENDS ${folder}/libfatal.so)
  triage_target(${cpu} helpers_static helpers.c ${fatal} -static)
  triage_target(${cpu} children children.c)
  triage_target(${cpu} faults faults.c -fstack-protector-strong)
  triage_target(${cpu} faults_static faults.c -fstack-protector-strong -static)
  triage_target(${cpu} five_bugs five_bugs.c)
  triage_target(${cpu} heap heap.c)
  triage_target(${cpu} records records.c)
  if(NOT cpu STREQUAL arm)
    triage_target(${cpu} throws throws.cpp)
  endif()
endforeach()
triage_target(x86_64 faults_unoptimised faults.c -fstack-protector-strong -O0 -no-pie)
triage_target(thumb faults_unoptimised faults.c -fstack-protector-strong -O0 -no-pie)
triage_target(x86_64 faults_no_tables faults.c -fstack-protector-strong
              -fno-asynchronous-unwind-tables)
triage_target(x86_64 throws_static throws.cpp -static)
triage_target(x86_64 heap_static heap.c -static)
triage_target(afl five_bugs five_bugs.c)
triage_target(afl records records.c -fsanitize=address)
triage_target(x86_64 surroundings surroundings.c)
triage_target(x86_64 helpers_unoptimised helpers.c ${fatal} -O0 -no-pie)
triage_target(x86_64 unsanitized sanitized.c)
triage_target(x86_64 asan sanitized.c -fsanitize=address)
triage_target(x86_64 asan_clang sanitized.c -fsanitize=address)
triage_target(x86_64 asan_static sanitized.c -fsanitize=address -static-libasan)
triage_target(x86_64 ubsan sanitized.c -fsanitize=undefined)
triage_target(x86_64 ubsan_clang sanitized.c -fsanitize=undefined)
triage_target(x86_64 ubsan_static sanitized.c -fsanitize=undefined -static-libubsan)
other_target(x86_64 rust panics.rs rustc -O)
other_target(x86_64 rust_unoptimised panics.rs rustc)
other_target(x86_64 rust_static panics.rs rustc -O -C target-feature=+crt-static)
other_target(x86_64 rust_abort panics.rs rustc -O -C panic=abort)
set(go_cpus x86_64 i386 arm aarch64)
set(go_names amd64 386 arm arm64)
foreach(cpu name IN ZIP_LISTS go_cpus go_names)
  other_target(${cpu} go panics.go ${CMAKE_COMMAND} -E env GOARCH=${name} CGO_ENABLED=0
               GOCACHE=${PROJECT_BINARY_DIR}/targets/triage/go-cache go build)
endforeach()

braid_test(
  triage
  SOURCES *.cpp
  EXCEPT command_test.cpp
  LIBRARIES braid::crashes braid_tool_triage
  NEEDS braid-qemu-x86_64 braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 triage_targets)

braid_test(
  triage_command
  SOURCES command_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-i386 braid-qemu-arm braid-qemu-aarch64 triage_targets)
