#include <braid/cluster/detail/manifest.hpp>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <span>

#include <fmt/format.h>

#include <braid/base/text.hpp>
#include <braid/cluster/detail/message.hpp>

namespace braid::detail::cluster {
namespace {

constexpr std::string_view heading = "braid ";
constexpr std::size_t longest_summary = 200;

// "/opt/a.conf" and "--rc=./a.conf" are "a.conf" and "--rc=a.conf" on every machine.
std::string without_folders(const std::string& word) {
  const std::size_t start = word.starts_with('-') ? word.find('=') + 1 : 0;
  std::string_view path = std::string_view(word).substr(start);
  if (!path.starts_with('/') && !path.starts_with("./") && !path.starts_with("../")) return word;
  while (path.ends_with('/')) path.remove_suffix(1);
  return word.substr(0, start).append(path.substr(path.rfind('/') + 1));
}

std::string plain(std::string text) {
  text.resize(std::min(text.size(), longest_summary));
  std::ranges::replace_if(
      text, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; }, '?');
  return text;
}

// Reads a number and the space after it.
bool take_number(std::string_view& text, std::uint64_t& number, int base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  if (error != std::errc{} || end == text.end() || *end != ' ') return false;
  text = {end + 1, text.end()};
  return true;
}

}  // namespace

Manifest Manifest::of(const Target& target, std::uint64_t program_hash) {
  std::vector<std::string> words;
  for (const std::string& word : std::span(target.command).subspan(1)) {
    words.push_back(without_folders(word));
  }
  if (!target.fuzzed_arguments.empty()) {
    words.push_back(fmt::format("[--fuzz-args {}]", fmt::join(target.fuzzed_arguments, ",")));
  }
  if (target.optional_arguments) words.emplace_back("[--optional-args]");
  if (!target.calls.empty()) words.push_back("[--call " + target.calls + "]");
  if (!target.argv0.empty()) words.push_back("[--argv0 " + without_folders(target.argv0) + "]");

  const std::string meaning = fmt::to_string(fmt::join(words, std::string_view("\0", 1)));
  words.insert(words.begin(), std::filesystem::path(target.command.front()).filename());
  return {.version = message_version,
          .program = program_hash,
          .arguments = content_hash(view_of(meaning)),
          .summary = plain(fmt::to_string(fmt::join(words, " ")))};
}

std::string Manifest::encode() const {
  return fmt::format("{}{} {:016x} {:016x} {:016x} {}", heading, version, epoch, program, arguments,
                     summary);
}

std::optional<Manifest> Manifest::decode(std::string_view text) {
  if (!text.starts_with(heading)) return std::nullopt;
  text.remove_prefix(heading.size());
  Manifest manifest;
  if (!take_number(text, manifest.version, 10)) return std::nullopt;
  if (manifest.version != message_version) return manifest;
  for (std::uint64_t* field : {&manifest.epoch, &manifest.program, &manifest.arguments}) {
    if (!take_number(text, *field, 16)) return std::nullopt;
  }
  manifest.summary = plain(std::string(text));
  return manifest;
}

std::optional<std::string> Manifest::conflict_with(const Manifest& campaign) const {
  if (version != campaign.version) {
    return fmt::format("has messages of version {}, and this release has {}; use the same release",
                       campaign.version, version);
  }
  if (program != campaign.program) {
    return fmt::format(
        "is for a different target: {} with the hash {:016x}, not {} with {:016x}; use the same "
        "build of the program",
        quoted(campaign.summary), campaign.program, quoted(summary), program);
  }
  if (arguments != campaign.arguments) {
    return fmt::format("is for a different target: {}, not {}; give the same arguments",
                       quoted(campaign.summary), quoted(summary));
  }
  return std::nullopt;
}

}  // namespace braid::detail::cluster
