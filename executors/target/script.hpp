// Follows the "#!" lines of a target that is a script, as Linux would.
#pragma once

#include <string>
#include <vector>

#include <braid/base/sysroot.hpp>
#include <braid/framework/settings.hpp>

namespace braid::executor_support {

// What really runs. Paths are the host's, and absolute.
struct Executable {
  std::string binary;
  std::vector<std::string> arguments;  // Starting with the name that the binary is called by.
  std::vector<std::string> scripts;    // Those that have led to the binary, if any.
};

// `program` is from find_program, and "@@" becomes `input_path`. Throws UsageError.
[[nodiscard]] Executable executable_for(const Target& target, const std::string& program,
                                        const Sysroot& root, const std::string& input_path);

// The target's program or, for a script, its interpreter. Throws UsageError.
[[nodiscard]] std::string find_binary(const Target& target);

}  // namespace braid::executor_support
