# The build of `./dev sanitize` and `./dev test --sanitize`, in which everything has AddressSanitizer
# and UBSan. BRAID_SANITIZE names an ordinary build of the same sources, which supplies the programs
# that cannot have them: the emulators, since a guest's address space leaves no room for shadow
# memory, and Braid's code in harnesses that Clang builds, since the two compilers' sanitizers cannot
# mix. The targets have none either, because their bugs are there on purpose.
set(BRAID_SANITIZE "" CACHE PATH "Build with sanitizers, using this ordinary build's emulators")
mark_as_advanced(BRAID_SANITIZE)

set(braid_sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
if(NOT BRAID_SANITIZE)
  return()
endif()

# GCC's warnings are unreliable in instrumented code, and the ordinary build has them. Such code is
# also slow to optimise, so only the libraries of algorithms are (Targets.cmake).
add_compile_options(${braid_sanitizers} -w -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
add_link_options(${braid_sanitizers})

# The sanitizers' options are linked in, because the programs under test would inherit a variable
# such as ASAN_OPTIONS.
add_library(braid_sanitizer_options OBJECT ${CMAKE_CURRENT_LIST_DIR}/sanitizer_options.c)
target_compile_options(braid_sanitizer_options PRIVATE -fno-sanitize=all)
link_libraries(braid_sanitizer_options)

# An emulator cannot have sanitizers: the guest needs the addresses of their shadow memory, and the
# runtime handles faults and restores memory itself. So the emulators are copied.
function(braid_borrow_emulators)
  foreach(cpu x86_64 i386 arm aarch64 mips mipsel)
    add_custom_target(
      braid-qemu-${cpu} ALL VERBATIM
      COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
      COMMAND ${CMAKE_COMMAND} -E copy_if_different ${BRAID_SANITIZE}/bin/braid-qemu-${cpu}
              ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endforeach()
endfunction()
