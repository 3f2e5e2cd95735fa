// Puts what went wrong with a target into one line, with the fix.
#pragma once

#include <string>

#include <braid/executors/qemu/detail/emulator.hpp>

namespace braid::detail {

// "; the target said: ...", or nothing if it said nothing.
[[nodiscard]] std::string quote_error_output(std::string_view error_output);

[[nodiscard]] std::string explain_start_failure(const Target& target, const StartFailure& failure,
                                                std::chrono::seconds start_limit);

// The snapshot was taken at `call`, and the rest of the start-up did not fit in a run.
[[nodiscard]] std::string explain_slow_start(const Target& target, std::string_view call);

[[nodiscard]] std::string explain_unread_input(const Target& target, std::string_view error_output);

}  // namespace braid::detail
