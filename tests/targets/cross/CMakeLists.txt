# The programs under test for other CPUs. They land in build/targets/CPU.
braid_target_group(cross_targets FLAGS -O2 -s -D_GNU_SOURCE DEPENDS ../programs/script.h)

set(firmware ${BRAID_CACHE}/firmware)
add_custom_target(firmware_packages
                  COMMAND ${PROJECT_SOURCE_DIR}/cmake/fetch-firmware.sh ${firmware}
                  COMMAND ln -sfn ${firmware}/root ${PROJECT_BINARY_DIR}/targets/firmware VERBATIM)
add_dependencies(cross_targets firmware_packages)

# One challenge needs 128-bit integers, and one an instruction of x86's.
set(i386_lacks mul_high)
set(arm_lacks mul_high bit_counts)
set(aarch64_lacks bit_counts)
set(mips_lacks mul_high)
set(mipsel_lacks mul_high)

file(STRINGS ../challenges/MANIFEST.tsv rows REGEX "^[^#]")
set(cpus i386 arm aarch64 mips mipsel)
set(toolchains i386 armhf aarch64 mips mipsel)
foreach(cpu toolchain IN ZIP_LISTS cpus toolchains)
  foreach(row ${rows})
    string(REGEX MATCH "^([^\t]+)\t[^\t]+\t(-$)?(.*)" _ ${row})
    separate_arguments(flags UNIX_COMMAND "${CMAKE_MATCH_3}")
    get_filename_component(name ${CMAKE_MATCH_1} NAME_WE)
    if(NOT name IN_LIST ${cpu}_lacks)
      braid_target(${cpu}/${name} ${toolchain} ../challenges/${CMAKE_MATCH_1} ${flags})
    endif()
  endforeach()
  braid_target(${cpu}/dlopen_plugin.so ${toolchain} ../challenges/io/dlopen_plugin.c
               -DPLUGIN -shared -fPIC)
  if(cpu MATCHES "^mips")
    braid_target(${cpu}/delay_slots ${toolchain} delay_slots.c -minterlink-mips16)
    braid_target(${cpu}/instructions ${toolchain} instructions.c -fno-builtin)
  endif()
  if(cpu STREQUAL mipsel)
    continue()
  endif()
  foreach(name arguments endings mappings reads state)
    braid_target(${cpu}/${name} ${toolchain} ../programs/${name}.c)
  endforeach()
  foreach(name changed_files executes large_mappings own_process)
    braid_target(${cpu}/${name} ${toolchain} ../programs/${name}.c)
  endforeach()
  braid_target(${cpu}/executes_static ${toolchain} ../programs/executes.c -DMARK=2 -static)
  braid_target(${cpu}/executes_fixed ${toolchain} ../programs/executes.c -DMARK=3 -no-pie)
  braid_target(${cpu}/much_code ${toolchain} much_code.c -static)
  braid_target(${cpu}/operands ${toolchain} operands.c)
  braid_target(${cpu}/system_calls ${toolchain} system_calls.c -fno-builtin)
  braid_target(${cpu}/system_calls64 ${toolchain} system_calls.c
               -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64)
endforeach()
braid_target(i386/float_traps i386 ../programs/float_traps.c -static -lm)
braid_target(arm/interworking armhf interworking.c)
braid_target(i386/instructions i386 instructions.c -fno-builtin -msse2)
braid_target(arm/instructions armhf instructions.c -fno-builtin -march=armv8-a+crc+simd)
braid_target(aarch64/instructions aarch64 instructions.c -fno-builtin -march=armv8.2-a)
braid_target(arm/conditions armhf conditions.c)
braid_target(armel/conditions armel conditions.c)
braid_target(aarch64/conditions aarch64 conditions.c)

# These flags do what musl's specs file does once it is installed.
set(musl_lib ${firmware}/root/usr/lib/arm-linux-musleabi)
set(musl_flags -nostdinc -isystem ${firmware}/root/usr/include/arm-linux-musleabi -nostdlib -lgcc
               -Wl,--dynamic-linker=/lib/ld-musl-arm.so.1 ${musl_lib}/Scrt1.o ${musl_lib}/crti.o
               -L${firmware}/root/lib/arm-linux-musleabi -lc ${musl_lib}/crtn.o)
foreach(variant armel musl)
  foreach(source ../challenges/logic/magic32.c ../challenges/logic/str_strcmp.c appliance.c
                 system_calls.c)
    get_filename_component(name ${source} NAME_WE)
    braid_target(${variant}/${name} armel ${source} ${${variant}_flags})
  endforeach()
endforeach()
