// Text for people. Whatever comes from a user or a target passes through here before it is shown.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace braid {

// The text with control characters and invalid UTF-8 as \xNN, so that it cannot drive a terminal.
[[nodiscard]] std::string printable(std::string_view text);

// printable(), in single quotes.
[[nodiscard]] std::string quoted_text(std::string_view text);

// An object, so that argument-dependent lookup cannot prefer std::quoted.
inline constexpr auto quoted = [](std::string_view text) { return quoted_text(text); };

// "1,234,567".
[[nodiscard]] std::string with_commas(std::uint64_t number);

// "1 seed", "2 seeds".
[[nodiscard]] std::string counted(std::uint64_t number, std::string_view noun);

// "0:00:07", "26:03:00".
[[nodiscard]] std::string clock_time(double seconds);

// "SIGSEGV".
[[nodiscard]] std::string signal_name(int signal);

// The pieces between any of the separators, without empty ones.
[[nodiscard]] std::vector<std::string> split(std::string_view text, std::string_view separators);

}  // namespace braid
