#include <braid/executors/fingerprints/source_text.hpp>

#include <algorithm>

#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/binary/functions/standard_library.hpp>
#include <braid/binary/matching/hashing.hpp>

namespace braid::detail {

using namespace binary;

std::vector<SourceText::Line> SourceText::read_lines(const std::string& path,
                                                     const std::string& module_path) try {
  namespace fs = std::filesystem;
  constexpr std::size_t largest_source = 64 << 20;
  if (!fs::is_regular_file(path) || fs::last_write_time(path) > fs::last_write_time(module_path)) {
    return {};
  }
  const Bytes contents = read_file(path, largest_source);
  std::vector<Line> lines;
  std::array<std::uint64_t, 3> last{};
  for (std::string_view rest = text_of(contents); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    std::uint64_t words = 0;
    for (const std::string& word : split(line, " \t\r")) {
      words = hash_of_numbers(words, hash_of_text(word));
    }
    if (words == 0) {
      lines.emplace_back();
      continue;
    }
    last = {last[1], last[2], words};
    lines.push_back({hash_of_numbers(last[0], last[1], last[2]), line.find_first_not_of(" \t")});
  }
  return lines;
} catch (const std::system_error&) {
  return {};
}

std::optional<std::uint64_t> SourceText::hash_of(const SourceFrame& frame,
                                                 const std::string& module_path) {
  const auto [file, is_new] = files_.try_emplace(frame.file);
  if (is_new) file->second = read_lines(frame.file, module_path);
  const std::vector<Line>& lines = file->second;
  if (frame.line == 0 || frame.line > lines.size() || frame.column == 0) return std::nullopt;
  const Line& line = lines[frame.line - 1];
  if (std::ranges::count(lines, line.passage, &Line::passage) > 1) return std::nullopt;
  return hash_of_numbers(hash_of_text(plain_name(frame.function)), line.passage,
                         frame.column - line.indentation);
}

std::optional<std::uint64_t> SourceText::hash_of(const Stack& stack, std::size_t depth,
                                                 ProgramCode& code) {
  std::optional<std::uint64_t> hash;
  for (const Frame& frame : stack) {
    if (frame.in_runtime) continue;
    const ProgramCode::File* file = code.file_at(frame.location);
    if (file == nullptr) return std::nullopt;
    const std::vector<SourceFrame> sources = file->code.frames_at(offset_of(frame.location));
    if (sources.empty()) return std::nullopt;
    for (const SourceFrame& source : sources) {
      // What the system's headers inline differs with the flags.
      if (is_standard_source(source.file)) continue;
      const std::optional<std::uint64_t> line = hash_of(source, file->module.path);
      if (!line) return std::nullopt;
      hash = hash_of_numbers(hash.value_or(0), *line);
      if (--depth == 0) return hash;
    }
  }
  return hash;
}

}  // namespace braid::detail
