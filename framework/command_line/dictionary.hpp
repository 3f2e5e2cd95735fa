// Reads AFL's dictionaries. A line is `[label][@level][=]"value"`, with the escapes \\, \" and
// \xNN; blank lines and those that start with # are skipped.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid {

struct Dictionary {
  static constexpr std::size_t longest_token = 128;

  std::vector<Bytes> tokens;
  std::size_t skipped = 0;            // Empty or too long. AFL++ passes over these too.
  std::vector<std::string> warnings;  // One for each malformed line.
};

// The tokens up to `level`. As in AFL++, a malformed line is left out, but a backslash that starts
// no escape is only dropped from its token. The warnings name `file` and the line.
[[nodiscard]] Dictionary parse_dictionary(std::string_view text, std::string_view file,
                                          std::uint64_t level = 0);

// `source` is FILE, FILE@LEVEL, or a folder in which each file is one token. Throws UsageError.
[[nodiscard]] Dictionary load_dictionary(const std::string& source);

}  // namespace braid
