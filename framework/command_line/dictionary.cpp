#include <braid/framework/command_line/dictionary.hpp>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file = 64 << 20;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view blanks = " \t\v\f";

std::string_view strip(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::optional<std::uint64_t> number_in(std::string_view text, int base = 10) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

// Reads the level from the text before the opening quote, as in `name@1[2] = `.
std::optional<std::uint64_t> level_of(std::string_view label) {
  const std::size_t at = label.find('@');
  if (at == std::string_view::npos) return 0;
  const std::string_view level = strip(label.substr(at + 1, label.find('[', at) - at - 1), " \t=");
  return level.empty() ? 0 : number_in(level);
}

struct Unescaped {
  Bytes token;
  bool had_stray_backslash = false;
};

Unescaped unescape(std::string_view value) {
  constexpr std::size_t hex_escape_size = 4;
  Unescaped result;
  while (!value.empty()) {
    std::size_t used = 1;
    std::optional<std::uint64_t> byte;
    if (!value.starts_with('\\')) {
      byte = value.front();
    } else if (value.starts_with(R"(\\)") || value.starts_with(R"(\")")) {
      byte = value[used++];
    } else if (value.starts_with(R"(\x)") && value.size() >= hex_escape_size) {
      byte = number_in(value.substr(2, 2), 16);
      if (byte) used = hex_escape_size;
    }
    if (byte) result.token.push_back(static_cast<std::uint8_t>(*byte));
    result.had_stray_backslash |= !byte;
    value.remove_prefix(used);
  }
  return result;
}

void add(Dictionary& dictionary, Bytes token) {
  if (token.empty() || token.size() > Dictionary::longest_token) {
    ++dictionary.skipped;
  } else {
    dictionary.tokens.push_back(std::move(token));
  }
}

// Returns what is wrong with the line and the fix, or nothing.
std::string_view parse_line(std::string_view line, std::uint64_t level, Dictionary& dictionary) {
  if (line.empty() || line.starts_with('#')) return {};
  const std::size_t opening = line.find('"');
  if (!line.ends_with('"') || opening == line.size() - 1) {
    return R"(skipped a token that is not in double quotes; write "value" or name="value")";
  }
  const std::optional<std::uint64_t> own_level = level_of(line.substr(0, opening));
  if (!own_level) return R"(skipped a token whose level is no number; write name@1="value")";
  if (*own_level > level) return {};
  auto [token, had_stray_backslash] = unescape(line.substr(opening + 1, line.size() - opening - 2));
  add(dictionary, std::move(token));
  return had_stray_backslash ? R"(dropped a backslash that starts no escape; use \\, \" or \xNN)"
                             : "";
}

Dictionary load_folder(const fs::path& folder) {
  // Throws here for an unreadable folder, since list_input_files would blame -i.
  const fs::directory_iterator readable(folder);
  Dictionary dictionary;
  for (const InputFile& file : list_input_files(folder)) {
    const bool fits = fs::file_size(file.path) <= Dictionary::longest_token;
    add(dictionary, fits ? read_file(file.path, Dictionary::longest_token) : Bytes{});
  }
  return dictionary;
}

}  // namespace

Dictionary parse_dictionary(std::string_view text, std::string_view file, std::uint64_t level) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  Dictionary dictionary;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    const std::string_view fault = parse_line(strip(line, blanks), level, dictionary);
    if (fault.empty()) continue;
    dictionary.warnings.push_back(
        fmt::format("the dictionary {}, line {}: {}", quoted(file), number, fault));
  }
  return dictionary;
}

Dictionary load_dictionary(const std::string& source) try {
  // A file whose own name ends in @1 is taken as it is.
  const std::size_t at = source.rfind('@');
  const auto level = at == std::string::npos || fs::exists(source)
                         ? std::nullopt
                         : number_in(std::string_view(source).substr(at + 1));
  const std::string path = level ? source.substr(0, at) : source;
  if (fs::is_directory(path)) return load_folder(path);
  return parse_dictionary(text_of(read_file(path, largest_file)), path, level.value_or(0));
} catch (const std::system_error& error) {
  throw UsageError(fmt::format("cannot read the dictionary {}: {}; name a readable file or folder",
                               quoted(source), error.code().message()));
}

}  // namespace braid
