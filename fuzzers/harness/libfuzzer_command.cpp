#include <braid/fuzzers/harness/libfuzzer_command.hpp>

#include <algorithm>
#include <filesystem>
#include <utility>

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>

namespace braid {
namespace {

// True for -max_len=64, but not for -i=seeds.
bool is_libfuzzer_flag(std::string_view word) {
  const std::size_t end = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", 1);
  return word.starts_with('-') && end > 2 && end < word.size() && word[end] == '=';
}

// Whether the flag takes a value. The parts have not declared their options yet, so an unknown flag
// is assumed to take one.
bool takes_next_word(std::string_view word) {
  if (!word.starts_with("--")) return word.starts_with('-') && word.size() == 2;
  if (word.find('=') != std::string_view::npos) return false;
  if (word == "--no-affinity" || word == "--ignore-leaks") return false;
  Settings settings;
  Declarations common;
  declare_campaign_options(common, settings);
  declare_target_options(common, settings.target);
  return std::ranges::none_of(common.options(), [&](const Declarations::Option& option) {
    return option.flag.names == word && option.flag.value.empty();
  });
}

}  // namespace

LibFuzzerCommand::LibFuzzerCommand(int argc, const char* const* argv) : words_{argv[0]} {
  bool is_value = false;
  for (int index = 1; index < argc; ++index) {
    const std::string_view word = argv[index];
    std::error_code absent;
    if (word == "--" || word == "-ignore_remaining_args=1") {
      words_.push_back("--");  // The rest is the harness's.
      words_.insert(words_.end(), argv + index + 1, argv + argc);
      return;
    }
    if (std::exchange(is_value, false)) {
      words_.push_back(argv[index]);
    } else if (word == "-help=1") {
      words_.push_back("--help");
    } else if (is_libfuzzer_flag(word)) {
      has_no_runs_ |= word == "-runs=0";
      words_.insert(words_.end(), {"--libfuzzer", argv[index] + 1});
    } else if (std::filesystem::is_directory(word, absent)) {
      folders_.emplace_back(word);
    } else if (std::filesystem::exists(word, absent)) {
      files_.emplace_back(word);
    } else {
      words_.push_back(argv[index]);
      is_value = takes_next_word(word);
      has_output_ |= word.starts_with("-o") || word.starts_with("--output");
    }
  }
}

}  // namespace braid
