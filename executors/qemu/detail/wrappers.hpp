// A wrapper is a shell, or a tool such as `env`, that only starts the programs that parse the
// input. Its edges say nothing about the input, and would outnumber a small parser's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <braid/base/sysroot.hpp>
#include <braid/executors/target/script.hpp>

namespace braid::detail {

// The canonical paths of the wrappers that the target may run. A shell is not among them if the
// input is its code.
[[nodiscard]] std::vector<std::string> wrappers_of(const Target& target,
                                                   const executor_support::Executable& executable,
                                                   const Sysroot& root,
                                                   std::string_view input_path);

}  // namespace braid::detail
