// Which program the user asked for, and with what arguments and environment it is to run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <braid/framework/settings.hpp>

namespace braid::executor_support {

class Environment {
 public:
  // The environment of this process.
  [[nodiscard]] static Environment inherited();

  [[nodiscard]] std::optional<std::string> get(const std::string& name) const;
  void put(const std::string& assignment);

  std::vector<std::string> variables;
};

// Throws a UsageError that says "the target PROGRAM REASON".
[[noreturn]] void refuse(const std::string& program, std::string_view reason);

// The path of an executable file. Throws UsageError, also if a folder that `target` names is
// missing.
[[nodiscard]] std::string find_program(const Target& target);

// The target's argv, including argv[0]. "@@" becomes `input_path`.
[[nodiscard]] std::vector<std::string> arguments_for(const Target& target,
                                                     const std::string& program,
                                                     const std::string& input_path);

// The target's base environment, with what its flags add. Throws UsageError.
[[nodiscard]] Environment environment_for(const Target& target,
                                          const std::string& temporary_folder);

// Makes the loader bind every symbol at the start, so that no run has to. The loader then refuses a
// program or plug-in that names a missing function, even if it never calls it, so an executor has
// to drop this variable for those.
inline constexpr const char* early_binding = "LD_BIND_NOW=1";

// False if the user has said how symbols are bound.
[[nodiscard]] bool may_bind_early(const Target& target);

[[nodiscard]] bool takes_input_on_stdin(const Target& target);

// "input", with the extension that the target expects.
[[nodiscard]] std::string input_file_name(const Target& target);

}  // namespace braid::executor_support
