// Which program the user asked for, and with what arguments and environment it is to run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <braid/framework/settings.hpp>

namespace braid::detail {

// Starts as the fuzzer's own.
class Environment {
 public:
  Environment();

  [[nodiscard]] std::optional<std::string> get(const std::string& name) const;
  void put(const std::string& assignment);

  std::vector<std::string> variables;
};

// Throws a UsageError that says "the target PROGRAM REASON".
[[noreturn]] void refuse(const std::string& program, std::string_view reason);

// The path of an executable file. Throws UsageError, also if a folder that `target` names is
// missing.
[[nodiscard]] std::string find_program(const Target& target);

// Starting with the name that the program is called by. "@@" becomes `input_path`.
[[nodiscard]] std::vector<std::string> arguments_for(const Target& target,
                                                     const std::string& program,
                                                     const std::string& input_path);

// Throws UsageError.
[[nodiscard]] Environment environment_for(const Target& target,
                                          const std::string& temporary_folder);

[[nodiscard]] bool takes_input_on_stdin(const Target& target);

}  // namespace braid::detail
