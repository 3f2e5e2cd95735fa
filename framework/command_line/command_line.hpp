// Reads `PROGRAM [OPTIONS] [--] TARGET [ARGS]` against what has been declared.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>

namespace braid {

// What sets one fuzzer's command line apart: its name, and the flags of the tool it replaces.
struct Dialect {
  std::string name{};
  std::string summary{};
  // Declares further flags, and may change the defaults.
  std::function<void(Declarations&, Settings&)> declare{};
  // Called once all flags have been read.
  std::function<void(Settings&)> finish{};
  // The target is linked into this program, so the command line names none.
  bool holds_target = false;
  // Called once the target is known, which may be from the campaign that is being resumed. If it
  // returns false, `run` returns 0 before anything has been started or written.
  std::function<bool(Settings&)> check{};
};

// Applies each option, and returns the target's words. Returns nothing if it printed the help.
// Throws UsageError.
[[nodiscard]] std::optional<std::vector<std::string>> read_command_line(
    int argc, const char* const* argv, const Dialect& dialect, const Declarations& declarations);

[[nodiscard]] std::string program_name(int argc, const char* const* argv);

// Runs a program's body, and turns what it throws into a message and an exit status.
int exit_status_of(const std::string& program, const std::function<void()>& body);

}  // namespace braid
