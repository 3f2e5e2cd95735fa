# The programs under test for other CPUs. They land in build/targets/CPU.
add_custom_target(cross_targets)

set(firmware ${BRAID_CACHE}/firmware)
add_custom_target(firmware_packages COMMAND ${PROJECT_SOURCE_DIR}/cmake/fetch-firmware.sh ${firmware}
                  COMMAND ln -sfn ${firmware}/root ${PROJECT_BINARY_DIR}/targets/firmware VERBATIM)
add_dependencies(cross_targets firmware_packages)

set(i386_tools i686-linux-gnu-)
set(arm_tools arm-linux-gnueabihf-)  # Thumb-2, with floating point in hardware.
set(aarch64_tools aarch64-linux-gnu-)
set(armel_tools arm-linux-gnueabi-)  # ARM instructions, with floating point in software.
set(musl_tools arm-linux-gnueabi-)

# What musl's own specs file does once it is installed.
set(musl_lib ${firmware}/root/usr/lib/arm-linux-musleabi)
set(musl_flags -nostdinc -isystem ${firmware}/root/usr/include/arm-linux-musleabi -nostdlib -lgcc
               -Wl,--dynamic-linker=/lib/ld-musl-arm.so.1 ${musl_lib}/Scrt1.o ${musl_lib}/crti.o
               -L${firmware}/root/lib/arm-linux-musleabi -lc ${musl_lib}/crtn.o)

# cross_target(CPU NAME SOURCE [FLAG...])
function(cross_target cpu name source)
  set(compiler gcc)
  if(source MATCHES "\\.cpp$")
    set(compiler g++)
  endif()
  set(output ${PROJECT_BINARY_DIR}/targets/${cpu}/${name})
  get_filename_component(source ${source} ABSOLUTE)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/targets/${cpu})
  add_custom_command(OUTPUT ${output} DEPENDS ${source} ../programs/script.h VERBATIM
                     COMMAND ${${cpu}_tools}${compiler} -O2 -s -w -D_GNU_SOURCE ${source}
                             -o ${output} ${ARGN} ${${cpu}_flags})
  target_sources(cross_targets PRIVATE ${output})
endfunction()

# One challenge needs 128-bit integers, and one an instruction of x86's.
set(i386_lacks mul_high)
set(arm_lacks mul_high bit_counts)
set(aarch64_lacks bit_counts)

file(STRINGS ../challenges/MANIFEST.tsv rows REGEX "^[^#]")
foreach(cpu i386 arm aarch64)
  foreach(row ${rows})
    string(REGEX MATCH "^([^\t]+)\t[^\t]+\t(-$)?(.*)" _ ${row})
    separate_arguments(flags UNIX_COMMAND "${CMAKE_MATCH_3}")
    get_filename_component(name ${CMAKE_MATCH_1} NAME_WE)
    if(NOT name IN_LIST ${cpu}_lacks)
      cross_target(${cpu} ${name} ../challenges/${CMAKE_MATCH_1} ${flags})
    endif()
  endforeach()
  cross_target(${cpu} dlopen_plugin.so ../challenges/io/dlopen_plugin.c -DPLUGIN -shared -fPIC)
  foreach(name arguments endings mappings reads state)
    cross_target(${cpu} ${name} ../programs/${name}.c)
  endforeach()
  cross_target(${cpu} much_code much_code.c -static)
  cross_target(${cpu} operands operands.c)
  cross_target(${cpu} system_calls system_calls.c -fno-builtin)
  cross_target(${cpu} system_calls64 system_calls.c -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64)
endforeach()
cross_target(arm interworking interworking.c)
cross_target(i386 instructions instructions.c -fno-builtin -msse2)
cross_target(arm instructions instructions.c -fno-builtin -march=armv8-a+crc+simd)
cross_target(aarch64 instructions instructions.c -fno-builtin -march=armv8.2-a)
foreach(cpu arm armel aarch64)
  cross_target(${cpu} conditions conditions.c)
endforeach()

foreach(cpu armel musl)
  foreach(name magic32 str_strcmp)
    cross_target(${cpu} ${name} ../challenges/logic/${name}.c)
  endforeach()
  cross_target(${cpu} appliance appliance.c)
  cross_target(${cpu} system_calls system_calls.c)
endforeach()
