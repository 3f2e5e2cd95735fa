#include "triage/last_words.hpp"

#include <algorithm>
#include <charconv>
#include <span>

#include <braid/base/text.hpp>

namespace braid {
namespace {

using Lines = std::span<const std::string>;

constexpr std::size_t usual_lines = 6;
constexpr std::size_t lines_of_panic = 12;
constexpr std::size_t lines_of_report = 60;
constexpr std::size_t longest_line = 400;

// Returns the lines from the last one that holds a mark. Empty if none does.
Lines from_last(Lines lines, std::initializer_list<std::string_view> marks) {
  for (std::size_t index = lines.size(); index-- > 0;) {
    const auto is_there = [&](auto mark) { return lines[index].find(mark) != std::string::npos; };
    if (std::ranges::any_of(marks, is_there)) return lines.subspan(index);
  }
  return {};
}

Lines telling_lines(Lines all, FindingKind kind) {
  Lines lines;
  if (kind == FindingKind::sanitizer) {
    lines =
        from_last(all, {"==ERROR: ", "==WARNING: ", "WARNING: ThreadSanitizer", "runtime error: "});
    const Lines summary = from_last(lines, {"SUMMARY: "});
    if (!summary.empty()) lines = lines.first(lines.size() - summary.size() + 1);
    lines = lines.first(std::min(lines.size(), lines_of_report));
  } else if (kind == FindingKind::panic) {
    lines = from_last(all, {"panicked at", "panic: ", "fatal error: "});
    lines = lines.first(std::min(lines.size(), lines_of_panic));
  }
  return lines.empty() ? all.last(std::min(all.size(), usual_lines)) : lines;
}

// A sanitizer without a symbolizer ends a frame with "(/path/program+0x11a9)".
std::string with_symbol(const std::string& line, FrameNames& names) {
  const std::size_t plus = line.rfind("+0x");
  const std::size_t open = line.rfind('(', plus);
  if (plus == std::string::npos || open == std::string::npos) return line;
  std::uint64_t address = 0;
  const char* end =
      std::from_chars(line.data() + plus + 3, line.data() + line.size(), address, 16).ptr;
  if (*end != ')') return line;
  const std::filesystem::path module = line.substr(open + 1, plus - open - 1);
  const NamedFrame frame = names.name(module.filename(), address);
  return frame.function.empty() ? line : line.substr(0, open) + frame.text();
}

}  // namespace

std::vector<std::string> last_words_in(std::string_view error_output, FindingKind kind,
                                       FrameNames& names) {
  const std::vector<std::string> all = split(error_output, "\r\n");
  std::vector<std::string> words;
  for (std::string line : telling_lines(all, kind)) {
    if (kind == FindingKind::sanitizer) line = with_symbol(line, names);
    std::ranges::replace(line, '\t', ' ');
    // Cut from the middle, since an assertion comes at the end of whatever the target had printed.
    if (line.size() > longest_line)
      line.replace(longest_line / 2, line.size() - longest_line, "...");
    words.push_back(printable(line));
  }
  return words;
}

}  // namespace braid
