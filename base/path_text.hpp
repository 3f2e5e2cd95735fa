// Paths as text, for the code that walks them itself.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace braid {

// Writing to these changes nothing, and a contained target has no terminal.
inline constexpr std::array<std::string_view, 6> harmless_devices = {
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"};

// The text of a link in the overlay that hides a real file.
inline constexpr std::string_view removed_mark = "(removed under Braid)";

// A folder counts as under itself.
[[nodiscard]] inline bool is_under(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

[[nodiscard]] bool is_under_any(std::string_view path, const auto& folders) {
  return std::ranges::any_of(folders, [&](std::string_view each) { return is_under(path, each); });
}

// Whether the path is in a file system that the kernel serves, where no ordinary file can be made.
[[nodiscard]] inline bool belongs_to_kernel(std::string_view path) {
  return is_under_any(path, std::array{"/proc", "/sys", "/dev"}) && !is_under(path, "/dev/shm");
}

// Not `split` from text.hpp, which would link two shared libraries into the emulator and make every
// fork slower.
[[nodiscard]] inline std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1) {
    lines.emplace_back(text.substr(start, text.find('\n', start) - start));
  }
  return lines;
}

// Removes the first component from `rest`, and returns it.
[[nodiscard]] inline std::string next_part(std::string& rest) {
  const std::size_t start = std::min(rest.find_first_not_of('/'), rest.size());
  const std::size_t end = std::min(rest.find('/', start), rest.size());
  std::string part = rest.substr(start, end - start);
  rest.erase(0, end);
  return part;
}

}  // namespace braid
