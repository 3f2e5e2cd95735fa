// Knows files of code by their names. "The runtime" is the code that supports a target and is not
// under test: it is not covered by default, and no crash is blamed on it.
#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>

namespace braid {

// The file of the program that makes the calls of --call. It counts as a part of the runtime.
inline constexpr std::string_view call_stub_name = "braid-calls";

// "libjpeg", "libjpeg.so" and "libjpeg.so.62" all name libjpeg.so.62.3.0, and "libc" libc-2.31.so.
[[nodiscard]] inline bool abbreviates(std::string_view name, std::string_view file_name) {
  if (!file_name.starts_with(name)) return false;
  const std::string_view rest = file_name.substr(name.size());
  return rest.empty() || rest[0] == '.' ||
         (rest.size() > 1 && rest[0] == '-' && std::isdigit(rest[1]) != 0);
}

[[nodiscard]] inline bool is_library(std::string_view file_name) {
  return file_name.find(".so") != std::string_view::npos;
}

[[nodiscard]] inline bool is_loader(std::string_view file_name) {
  return is_library(file_name) && (file_name.starts_with("ld-") || file_name.starts_with("ld."));
}

[[nodiscard]] inline bool belongs_to_runtime(std::string_view file_name) {
  constexpr std::array libraries = {"libc",      "libuClibc",  "libm",     "libmvec",   "libdl",
                                    "librt",     "libpthread", "libgcc_s", "libstdc++", "libc++",
                                    "libc++abi", "libasan",    "libubsan", "libtsan",   "liblsan"};
  const auto names_it = [&](const char* name) { return abbreviates(name, file_name); };
  return is_loader(file_name) ||
         (is_library(file_name) && std::ranges::any_of(libraries, names_it));
}

}  // namespace braid
