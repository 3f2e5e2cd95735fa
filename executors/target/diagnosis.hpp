// Puts what went wrong with a target into one line, with the fix.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <braid/framework/settings.hpp>

namespace braid::executor_support {

// How long a target may take to become ready, given the time limit of one run.
[[nodiscard]] std::chrono::seconds start_limit_for(std::chrono::nanoseconds run_limit);

// How the program ended before it was ready for an input.
struct StartFailure {
  std::optional<int> status;  // A wait status; nothing if it took too long.
  std::string error_output;
  std::vector<std::string> library_folders{};  // Where its loader has looked, if that is known.
};

// "; the target said: ...", or nothing if it said nothing.
[[nodiscard]] std::string quote_error_output(std::string_view error_output);

// "exited with status 1", "died of SIGSEGV" or "ran out of time".
[[nodiscard]] std::string how_it_ended(const StartFailure& failure);

[[nodiscard]] std::string explain_start_failure(const Target& target, const StartFailure& failure,
                                                std::chrono::seconds start_limit);

// The snapshot was taken at `call`, and the rest of the start-up did not fit in a run.
[[nodiscard]] std::string explain_slow_start(const Target& target, std::string_view call);

[[nodiscard]] std::string explain_unread_input(const Target& target, std::string_view error_output);

}  // namespace braid::executor_support
