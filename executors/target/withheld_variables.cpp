#include <braid/executors/target/withheld_variables.hpp>

#include <algorithm>
#include <array>
#include <bitset>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_file = 256 << 20;
constexpr std::size_t shortest_mention = 4;
// Go and Rust store their strings with nothing between them, so a long name may touch letters.
constexpr std::size_t distinctive_length = 10;

bool is_word_character(char each) {
  return std::isalnum(static_cast<unsigned char>(each)) != 0 || each == '_';
}

// The variables of shells and fuzzers mean nothing to a target, and a backtrace only slows a panic.
// A name with other characters would not be safe in the suggested command.
bool is_worth_naming(const std::string& name) {
  return !name.empty() && std::ranges::all_of(name, is_word_character) && name != "_" &&
         name != "SHLVL" && name != "OLDPWD" && name != "RUST_BACKTRACE" &&
         !name.starts_with("AFL_") && !name.starts_with("BRAID_");
}

std::size_t first_two(std::string_view text) {
  return std::size_t{static_cast<std::uint8_t>(text[0])} << 8 | static_cast<std::uint8_t>(text[1]);
}

void collect_mentions(std::string_view text, const std::vector<std::string>& names,
                      std::set<std::string>& found) {
  std::bitset<1 << 16> starts;
  for (const std::string& name : names) {
    if (name.size() >= shortest_mention) starts.set(first_two(name));
  }
  for (std::size_t at = 0; at + shortest_mention <= text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (!starts[first_two(rest)]) continue;
    for (const std::string& name : names) {
      if (name.size() < shortest_mention || !rest.starts_with(name)) continue;
      const auto joins = [&](char neighbour) {
        return name.size() >= distinctive_length ? neighbour == '_' : is_word_character(neighbour);
      };
      const bool is_part = (at > 0 && joins(text[at - 1])) ||
                           (rest.size() > name.size() && joins(rest[name.size()]));
      if (!is_part) found.insert(name);
    }
  }
}

// Announces each name once, however many executors a command starts.
void announce(const Session& session, std::string_view verb, std::set<std::string> names) {
  static std::set<std::string> announced;
  std::erase_if(names, [](const std::string& name) { return !announced.insert(name).second; });
  if (names.empty()) return;
  const char* pronoun = names.size() > 1 ? "them" : "it";
  session.notice(fmt::format("the target {} {}, but is not given {}; --env {} passes {}", verb,
                             fmt::join(names, ", "), pronoun, fmt::join(names, " --env "),
                             pronoun));
}

}  // namespace

WithheldVariables::WithheldVariables(const Target& target) {
  const Environment given = environment_for(target, {});
  for (const std::string& variable : Environment::inherited().variables) {
    std::string name = variable.substr(0, variable.find('='));
    if (is_worth_naming(name) && !given.get(name)) names_.push_back(std::move(name));
  }
}

void WithheldVariables::look_in_files(const Session& session,
                                      std::span<const std::string> code_files) const {
  if (names_.empty()) return;
  const Target& target = session.settings.target;
  std::vector<fs::path> files;
  std::ranges::remove_copy_if(code_files, std::back_inserter(files), is_system_library);
  std::set<std::string> found;
  for (const std::string& word : target.command | std::views::drop(1)) {
    if (word != target.file) files.push_back(fs::path(target.cwd) / word);
  }
  for (const fs::path& file : files) {
    try {
      if (!fs::is_regular_file(file)) continue;
      collect_mentions(text_of(read_file(file, largest_file)), names_, found);
    } catch (const std::system_error&) {
      continue;  // It is only advice.
    }
  }
  announce(session, "mentions", std::move(found));
}

void WithheldVariables::note_request(const Session& session, std::string_view name) const {
  if (std::ranges::count(names_, name) > 0) announce(session, "asks for", {std::string(name)});
}

std::string WithheldVariables::advice() const {
  return names_.empty() ? ""
                        : "; if it needs a variable of yours, give --env NAME or --inherit-env";
}

bool is_system_library(const std::string& path) {
  const std::string name = fs::path(path).filename();
  return std::ranges::any_of(
      std::array{"ld-", "ld.", "libc.", "libc-", "libuClibc", "libm.", "libm-", "libdl",
                 "libpthread", "librt.", "libgcc_s.", "libstdc++.", "libc++", "libasan.",
                 "libubsan.", "libtsan.", "liblsan.", "libclang_rt."},
      [&](const char* start) { return name.starts_with(start); });
}

}  // namespace braid::executor_support
