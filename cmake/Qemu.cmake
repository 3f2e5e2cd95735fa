# braid_patched_qemu(CPU FAMILY) declares qemu_CPU, which is QEMU with Braid's patches, and
# qemu_CPU_headers, for the code that reaches into it. FAMILY is the folder under QEMU's target/.
#
# It is built in a cache outside the tree, under a name that follows from the patches, so checkouts
# share it and a change to the runtime only relinks the emulator.

if(DEFINED ENV{BRAID_CACHE})
  set(default_cache $ENV{BRAID_CACHE})
elseif(DEFINED ENV{XDG_CACHE_HOME})
  set(default_cache $ENV{XDG_CACHE_HOME}/braid)
else()
  set(default_cache $ENV{HOME}/.cache/braid)
endif()
set(BRAID_CACHE ${default_cache} CACHE PATH "Where QEMU is downloaded and built")
set(BRAID_QEMU_SOURCE "$ENV{BRAID_QEMU_SOURCE}"
    CACHE PATH "A tarball or folder of QEMU 10.0.x, to use instead of downloading one")

pkg_check_modules(glib REQUIRED IMPORTED_TARGET glib-2.0)

# With this script, a fuzzer of this build makes an emulator when it first needs it.
file(GENERATE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/braid-build-emulator CONTENT "#!/bin/sh
build='${CMAKE_BINARY_DIR}'
exec flock \"$build\" '${CMAKE_COMMAND}' --build \"$build\" --parallel $(nproc) --target \"$1\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)

function(braid_patched_qemu cpu family)
  set(emulator ${PROJECT_SOURCE_DIR}/emulator)
  set(script ${PROJECT_SOURCE_DIR}/cmake/build-qemu.sh)
  file(GLOB patches CONFIGURE_DEPENDS ${emulator}/patches/*.patch)
  set(key ${BRAID_QEMU_SOURCE})
  foreach(file ${patches} ${emulator}/hooks.h ${script})
    file(SHA256 ${file} hash)
    string(SHA256 key "${key}${hash}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  string(SUBSTRING ${key} 0 12 key)
  set(dir ${BRAID_CACHE}/qemu-${key})

  # The cache is no output of this build, so that `clean` leaves it alone.
  add_custom_target(qemu_${cpu}_build COMMAND ${script} ${dir} ${cpu} ${BRAID_QEMU_SOURCE} VERBATIM)

  set(source ${dir}/source)
  set(host ${CMAKE_HOST_SYSTEM_PROCESSOR})
  string(REPLACE x86_64 i386 backend ${host})
  add_library(qemu_${cpu}_headers INTERFACE)
  target_include_directories(
    qemu_${cpu}_headers SYSTEM
    INTERFACE ${dir}/${cpu} ${dir}/build ${dir}/build/libqemu-${cpu}-linux-user.a.p ${source}
              ${source}/include ${source}/linux-headers
              ${source}/host/include/${host} ${source}/host/include/generic ${source}/tcg/${backend}
              ${source}/target/${family} ${source}/linux-user ${source}/linux-user/include
              ${source}/linux-user/${cpu} ${source}/linux-user/${family})
  target_compile_definitions(
    qemu_${cpu}_headers INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64 COMPILING_PER_TARGET
                                  CONFIG_TARGET="${cpu}-linux-user-config-target.h")
  target_compile_options(qemu_${cpu}_headers INTERFACE -UNDEBUG -fno-strict-aliasing -fwrapv)
  target_link_libraries(qemu_${cpu}_headers INTERFACE PkgConfig::glib)
  add_dependencies(qemu_${cpu}_headers qemu_${cpu}_build)

  add_library(qemu_${cpu} INTERFACE)
  target_link_directories(qemu_${cpu} INTERFACE ${dir}/${cpu})
  target_link_libraries(qemu_${cpu} INTERFACE -l:qemu.a PkgConfig::glib Threads::Threads m z)
  add_dependencies(qemu_${cpu} qemu_${cpu}_build)
endfunction()
