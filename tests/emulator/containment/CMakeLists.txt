# containment_target(NAME SOURCE COMPILER...) builds build/targets/NAME.
function(containment_target name source)
  set(output ${PROJECT_BINARY_DIR}/targets/${name})
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/targets/${source})
  add_custom_command(
    OUTPUT ${output} DEPENDS ${source} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E env AFL_QUIET=1 ${ARGN} -O2 -w -D_GNU_SOURCE -pthread ${source} -o
            ${output})
  set_property(DIRECTORY APPEND PROPERTY outputs ${output})
endfunction()

containment_target(deeds deeds.c ${CMAKE_C_COMPILER})
containment_target(deeds_afl deeds.c afl-clang-fast)
containment_target(deeds_arm deeds.c arm-linux-gnueabihf-gcc -D_FILE_OFFSET_BITS=64)
containment_target(deeds_i386 deeds.c i686-linux-gnu-gcc -static)
containment_target(no_landlock no_landlock.c ${CMAKE_C_COMPILER})
containment_target(deeds_asan deeds.c AFL_USE_ASAN=1 afl-clang-fast)
containment_target(old_landlock old_landlock.c ${CMAKE_C_COMPILER} -shared -fPIC)
containment_target(lazy_plugin lazy_plugin.c ${CMAKE_C_COMPILER} -shared -fPIC -Wl,-z,lazy)

# A fork server needs some instrumented code, and any will do.
set(panics ${PROJECT_BINARY_DIR}/targets/panics_afl)
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/targets)
add_custom_command(
  OUTPUT ${panics} DEPENDS ${sources}/panics.rs VERBATIM
  COMMAND ${CMAKE_COMMAND} -E env AFL_QUIET=1 rustc -Clinker=afl-clang-fast -Clink-dead-code
          -Clink-arg=${sources}/lazy_plugin.c -Clink-arg=-Dnot_installed=abort
          ${sources}/panics.rs -o ${panics})
set_property(DIRECTORY APPEND PROPERTY outputs ${panics})

get_directory_property(outputs outputs)
add_custom_target(containment_targets DEPENDS ${outputs})

braid_test(
  containment
  SOURCES *.cpp
  LIBRARIES nlohmann_json::nlohmann_json
  NEEDS braid braid-qemu-arm braid-qemu-i386 containment_targets)
