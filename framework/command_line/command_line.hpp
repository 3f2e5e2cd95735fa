// Reads `PROGRAM [OPTIONS] [--] TARGET [ARGS]` against what has been declared.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <braid/framework/declarations.hpp>
#include <braid/framework/dialect.hpp>

namespace braid {

// Applies each option, and returns the target's words. Returns nothing if it printed the help.
// Throws UsageError.
[[nodiscard]] std::optional<std::vector<std::string>> read_command_line(
    int argc, const char* const* argv, const Dialect& dialect, const Declarations& declarations);

[[nodiscard]] std::string program_name(int argc, const char* const* argv);

// Runs a program's body, and turns what it throws into a message and an exit status.
int exit_status_of(const std::string& program, const std::function<void()>& body);

}  // namespace braid
