// Chooses the C library for the program of --call: glibc, musl or uClibc.
#pragma once

#include <string>

#include <braid/base/sysroot.hpp>
#include <braid/executors/library/cpus.hpp>

namespace braid::library {

struct CLibrary {
  std::string name;  // By which a program asks for it.
  std::string loader;
  std::string start_function = "__libc_start_main";  // What a program's entry point calls.
  bool is_its_loader = false;
};

// The one that the library names or, if it names none, the one that the root has. Errors call the
// library `name`.
[[nodiscard]] CLibrary c_library_for(const std::string& name, const binary::ElfFile& library,
                                     const Cpu& cpu, const Sysroot& root);

}  // namespace braid::library
