#include <braid/fuzzers/harness/libfuzzer_dialect.hpp>

#include <algorithm>
#include <filesystem>
#include <span>

#include <fmt/core.h>

#include <braid/framework/text.hpp>

namespace braid {
namespace {

// As -max_len=64, but not -i=seeds.
bool is_libfuzzer_flag(std::string_view word) {
  const std::size_t end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", 1);
  return word.starts_with('-') && end > 2 && end < word.size() && word[end] == '=';
}

void read_flag(const std::string& word, Settings& settings) {
  constexpr std::uint64_t one_day = 86'400;
  const std::string name = word.substr(0, word.find('='));
  const std::string value = word.substr(std::min(name.size() + 1, word.size()));
  const auto number = [&](Range range = {}) { return parse_number("-" + name, value, range); };
  // For most, 0 stands for the default.
  if (name == "max_total_time") {
    if (number() != 0) settings.seconds = number();
  } else if (name == "runs") {
    if (value != "-1") settings.execs = number();
  } else if (name == "seed") {
    if (number() != 0) settings.random_seed = number();
  } else if (name == "max_len") {
    if (number() != 0) settings.target.max_len = number({1, Target::largest_max_len});
  } else if (name == "timeout") {
    settings.target.timeout_ms = 1000 * (number({0, one_day}) == 0 ? one_day : number());
  } else if (name == "rss_limit_mb") {
    settings.target.memory_mb = number({0, 1 << 24});
  } else if (name == "dict") {
    settings.dictionaries.push_back(value);
  } else {
    fmt::print(stderr, "ignored -{}: Braid has no such setting; see --help\n", printable(name));
  }
}

void declare(Declarations& declarations, Settings& settings) {
  declarations.option({"--sync", "DIR", "Exchange inputs with the fuzzers in this folder"},
                      settings.sync);
  declarations.option({"--libfuzzer", "K=V",
                       "Or -K=V: max_total_time, runs, seed, max_len, timeout, rss_limit_mb, dict"},
                      [&settings](const std::string& word) { read_flag(word, settings); });
}

}  // namespace

LibFuzzerCommand::LibFuzzerCommand(int argc, const char* const* argv) : words_{argv[0]} {
  std::vector<const char*> others;
  bool for_harness = false;
  for (const char* word : std::span(argv + 1, argv + argc)) {
    for_harness = for_harness || std::string_view(word) == "--";
    if (!for_harness && is_libfuzzer_flag(word)) {
      words_.insert(words_.end(), {"--libfuzzer", word + 1});
    } else {
      others.push_back(word);
    }
  }
  std::error_code absent;
  const auto is_file = [&](const char* word) {
    return std::filesystem::is_regular_file(word, absent);
  };
  const auto own_end = std::ranges::find(others, std::string_view("--"));
  if (std::all_of(others.begin(), own_end, is_file)) files_.assign(others.begin(), own_end);
  auto rest = others.begin();
  for (; rest != own_end && std::filesystem::is_directory(*rest, absent); ++rest) {
    words_.insert(words_.end(), {"-i", *rest});
  }
  words_.insert(words_.end(), rest, others.end());
}

Dialect libfuzzer_dialect() {
  return {"", "Fuzzes the harness in this program. Given only files, it runs each of them once.",
          declare};
}

}  // namespace braid
