// The stub is the small program that makes the calls of --call. It is written as machine code, so
// the user needs no compiler, and the rest of Braid runs it like any other program.
//
// It reads the input just before the first call that uses it, which puts the earlier calls in the
// snapshot. Its buffers come from the C library, so that --check-heap guards them.
#pragma once

#include <string>

#include <braid/base/sysroot.hpp>
#include <braid/executors/target/scratch.hpp>
#include <braid/executors/target/script.hpp>
#include <braid/framework/settings.hpp>

namespace braid::library {

// Writes the stub into the scratch directory. `path` is the library's, from find_program. Throws
// UsageError.
[[nodiscard]] executor_support::Executable write_stub(const Target& target, const std::string& path,
                                                      const Sysroot& root,
                                                      const executor_support::Scratch& scratch);

// The loader that the stub names, for a target without a sysroot. Throws UsageError.
[[nodiscard]] std::string loader_of_stub(const Target& target);

}  // namespace braid::library
