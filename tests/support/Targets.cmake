# How the programs under test are built. They are built as a user would ship them, with none of this
# project's flags, and without warnings, because many have bugs on purpose.

# The toolchains. One for a CPU builds C, C++ and Go, and x86_64 also builds Rust.
set(i386_prefix i686-linux-gnu-)
set(armhf_prefix arm-linux-gnueabihf-)  # Thumb-2, with floating point in hardware.
set(armel_prefix arm-linux-gnueabi-)  # ARM instructions, with floating point in software.
set(aarch64_prefix aarch64-linux-gnu-)
set(mips_prefix mips-linux-gnu-)
set(mipsel_prefix mipsel-linux-gnu-)
set(mips16_prefix mipsel-linux-gnu-)
set(mips16_options -mips16 -fno-pic -no-pie -mplt)  # As OpenWrt builds its programs.
set(x86_64_goarch amd64)
set(i386_goarch 386)
set(armel_goarch arm)
set(aarch64_goarch arm64)
set(mips_goarch mips)
set(mipsel_goarch mipsle)
# These build C for the host.
set(clang_compiler clang)
set(clang19_compiler clang-19)
set(afl_compiler afl-clang-fast)
set(afl_lto_compiler afl-clang-lto)

# braid_target_group(NAME [FROM folder] [TO folder] [KEEP_UNSTRIPPED] [FLAGS ...] [DEPENDS file...])
#
# Starts the CMake target NAME, which a test lists under NEEDS. It builds the programs that this
# folder goes on to declare. Their sources are relative to FROM, they land in build/targets/TO, and
# those in C and C++ get FLAGS. With KEEP_UNSTRIPPED, each is a stripped copy of PROGRAM.full.
macro(braid_target_group name)
  cmake_parse_arguments(group "KEEP_UNSTRIPPED" "FROM;TO" "FLAGS;DEPENDS" ${ARGN})
  set(group_name ${name})
  add_custom_target(${name})
endmacro()

# braid_target(PROGRAM TOOLCHAIN SOURCE [ARGUMENT...] [ENVIRONMENT NAME=VALUE...] [DEPENDS file...])
#
# An argument is a flag of the compiler, or a further source file.
function(braid_target program toolchain source)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "ENVIRONMENT;DEPENDS")
  set(prefix ${${toolchain}_prefix})
  if(source MATCHES "\\.rs$")
    set(compiler rustc)
  elseif(source MATCHES "\\.go$")
    set(compiler GOARCH=${${toolchain}_goarch} CGO_ENABLED=0
                 GOCACHE=${PROJECT_BINARY_DIR}/targets/go-cache go build)
  elseif(DEFINED ${toolchain}_compiler)
    set(compiler ${${toolchain}_compiler} -w ${group_FLAGS})
  elseif(source MATCHES "\\.cpp$")
    set(compiler ${prefix}g++ -w ${group_FLAGS})
  else()
    set(compiler ${prefix}gcc -w ${${toolchain}_options} ${group_FLAGS})
  endif()

  set(arguments "")
  foreach(argument ${source} ${arg_UNPARSED_ARGUMENTS})
    if(argument MATCHES "^[^-].*\\.(c|cpp|go|rs)$")
      cmake_path(ABSOLUTE_PATH argument BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${group_FROM}
                 NORMALIZE)
      list(APPEND arg_DEPENDS ${argument})
    endif()
    list(APPEND arguments ${argument})
  endforeach()

  cmake_path(SET output NORMALIZE ${PROJECT_BINARY_DIR}/targets/${group_TO}/${program})
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  set(compiled ${output})
  set(strip "")
  if(group_KEEP_UNSTRIPPED)
    set(compiled ${output}.full)
    set(strip COMMAND ${prefix}strip ${compiled} -o ${output})
  endif()
  add_custom_command(
    OUTPUT ${output} DEPENDS ${arg_DEPENDS} ${group_DEPENDS} VERBATIM
    COMMAND env AFL_QUIET=1 ${arg_ENVIRONMENT} ${compiler} -o ${compiled} ${arguments}
    ${strip})
  target_sources(${group_name} PRIVATE ${output})
endfunction()
