// Text that the user may paste into a POSIX shell.
#pragma once

#include <cctype>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid {

// One word, in quotes and all printable, whatever its bytes.
[[nodiscard]] inline std::string shell_quoted(std::string_view text) {
  std::string inner;
  if (printable(text) == text) {
    for (const char each : text) inner += each == '\'' ? "'\\''" : std::string(1, each);
    return fmt::format("'{}'", inner);
  }
  for (const char each : text) {
    const auto byte = static_cast<unsigned char>(each);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       std::string_view(" /.,:_").find(each) != std::string_view::npos;
    inner += plain ? std::string(1, each) : fmt::format("\\{:03o}", byte);
  }
  // A substitution would drop a last newline. Only older shells lack the first form.
  return text.ends_with('\n') ? fmt::format("$'{}'", inner)
                              : fmt::format("\"$(printf '{}')\"", inner);
}

}  // namespace braid
