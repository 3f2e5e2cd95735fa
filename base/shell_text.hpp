// Text that the user may paste into a POSIX shell.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid {

// Whether the text is not empty, and has only ASCII letters, digits and that punctuation.
[[nodiscard]] inline bool consists_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char each) {
    return (each < 0x80 && std::isalnum(each) != 0) ||
           punctuation.find(static_cast<char>(each)) != std::string_view::npos;
  });
}

// One word in single quotes. Control characters stay as they are.
[[nodiscard]] inline std::string single_quoted(std::string_view text) {
  std::string word = "'";
  for (const char each : text) word += each == '\'' ? "'\\''" : std::string(1, each);
  return word + "'";
}

// One word, in quotes and all printable, whatever its bytes.
[[nodiscard]] inline std::string shell_quoted(std::string_view text) {
  if (printable(text) == text) return single_quoted(text);
  std::string inner;
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    inner +=
        consists_of({&each, 1}, " /.,:_") ? std::string(1, each) : fmt::format("\\{:03o}", byte);
  }
  // $(...) would drop a final newline. $'...' keeps it, but older shells lack that form.
  return text.ends_with('\n') ? fmt::format("$'{}'", inner)
                              : fmt::format("\"$(printf '{}')\"", inner);
}

// The same, but without quotes if the text needs none.
[[nodiscard]] inline std::string shell_word(std::string_view text) {
  return consists_of(text, "/.,:_+-@%") ? std::string(text) : shell_quoted(text);
}

}  // namespace braid
