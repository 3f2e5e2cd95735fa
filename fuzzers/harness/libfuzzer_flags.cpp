#include <braid/fuzzers/harness/libfuzzer_flags.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <thread>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/declarations.hpp>

namespace braid::detail {
namespace {

// Commas separate the files. @FILE names a file that holds the list.
std::vector<std::string> listed_files(const std::string& list) try {
  if (!list.starts_with('@')) return split(list, ",");
  return split(text_of(read_file(list.substr(1), Target::largest_max_len)), ",\r\n");
} catch (const std::system_error& error) {
  throw UsageError(fmt::format("-seed_inputs: {}; check its path", printable(error.what())));
}

}  // namespace

void LibFuzzerFlags::read(const std::string& word, Settings& settings) {
  constexpr std::uint64_t one_day = 86'400;
  const std::string name = word.substr(0, word.find('='));
  const std::string value = word.substr(std::min(name.size() + 1, word.size()));
  const auto number = [&](Range range = {}) { return parse_number("-" + name, value, range); };
  // For most flags, 0 or a negative number stands for the default.
  const bool is_default = value == "0" || value.starts_with('-');
  const auto unless_default = [&](auto& field, Range range = {}) {
    if (!is_default) field = number(range);
  };
  const auto status = [&] { return static_cast<int>(number({0, UINT8_MAX})); };
  const auto refuse = [&](std::string_view instead) {
    if (is_default) return;
    throw UsageError(fmt::format("-{} is not supported; use {} -- HARNESS @@", name, instead));
  };
  const std::string_view cmin = "braid cmin -i CORPUS -o SMALLER";
  const std::string_view tmin = "braid tmin -i CRASH -o SMALLER";

  Target& target = settings.target;
  const std::map<std::string_view, std::function<void()>> readers = {
      {"max_total_time", [&] { unless_default(settings.seconds); }},
      {"runs", [&] { settings.execs = value == "-1" ? std::nullopt : std::optional(number()); }},
      {"seed", [&] { unless_default(settings.random_seed); }},
      {"max_len",
       [&] {
         unless_default(target.max_len, {1, Target::largest_max_len});
         has_max_len = !is_default;
       }},
      {"timeout",
       [&] { target.timeout_ms = 1000 * (is_default ? one_day : std::min(number(), one_day)); }},
      {"rss_limit_mb", [&] { target.memory_mb = number({0, 1 << 24}); }},
      {"dict", [&] { settings.dictionaries.push_back(value); }},
      {"seed_inputs", [&] { seed_inputs = listed_files(value); }},
      {"error_exitcode", [&] { statuses.error = status(); }},
      {"timeout_exitcode", [&] { statuses.timeout = status(); }},
      {"artifact_prefix", [&] { artifacts.prefix = value; }},
      {"exact_artifact_path", [&] { artifacts.exact_path = value; }},
      {"detect_leaks", [&] { detect_leaks = number() != 0; }},
      {"fork", [&] { fork = number({0, Settings::max_jobs}); }},
      {"jobs", [&] { jobs = number(); }},
      {"workers", [&] { workers = number({0, Settings::max_jobs}); }},
      {"ignore_crashes", [&] { ignore_crashes = number() != 0; }},
      {"ignore_timeouts", [&] { ignore_timeouts = number() != 0; }},
      {"ignore_ooms", [&] { ignore_ooms = number() != 0; }},
      {"merge", [&] { refuse(cmin); }},
      {"set_cover_merge", [&] { refuse(cmin); }},
      {"minimize_crash", [&] { refuse(tmin); }},
      {"cleanse_crash", [&] { refuse(tmin); }},
  };
  if (const auto reader = readers.find(name); reader != readers.end()) return reader->second();
  fmt::print(stderr, "ignored -{}: Braid has no such setting; see --help\n", printable(name));
}

std::uint64_t LibFuzzerFlags::instances() const {
  if (fork > 0) return fork;
  const std::uint64_t half_the_cores = std::max(std::thread::hardware_concurrency() / 2, 1U);
  return std::min(jobs, workers > 0 ? workers : half_the_cores);
}

}  // namespace braid::detail
