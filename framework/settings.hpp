// What the flags that all of Braid's fuzzers share have chosen.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/finding.hpp>

namespace braid {

class Declarations;

// The program under test and its surroundings: all that it takes to run one input again.
struct Target {
  static constexpr std::uint64_t default_timeout_ms = 1000;
  static constexpr std::uint64_t longest_timeout_ms = 86'400'000;  // A day.
  static constexpr std::uint64_t default_memory_mb = 1024;
  static constexpr std::size_t max_fuzzed_arguments = 64;
  static constexpr std::uint64_t longest_fuzzed_argument = 4096;
  static constexpr std::uint64_t largest_max_len = std::uint64_t{256} << 20;

  std::vector<std::string> command;           // "@@" stands for the input file.
  std::vector<std::string> environment;       // NAME=VALUE, from --env.
  std::vector<std::string> passed_variables;  // The names of --env NAME. No value is ever stored.
  bool inherit_env = false;
  // The variables that programs ordinarily need, as NAME=VALUE. A stored campaign has those of its
  // last start. If unset, they are taken from this process's environment.
  std::optional<std::vector<std::string>> base_environment;
  std::vector<std::string> preloads;
  std::string argv0;
  std::string cwd;
  std::string sysroot;
  std::string file;  // A fixed path for the input.
  std::string extension;
  std::string socket;  // The socket that gets the input, as SocketEndpoint::parse reads it.
  std::string calls;   // If the target is a library, the calls that make a run.
  std::optional<std::uint64_t> timeout_ms;
  std::optional<std::uint64_t> memory_mb;  // 0 is no limit.
  std::uint64_t max_len = 1 << 20;
  std::vector<std::string> cover;
  std::vector<std::string> no_cover;
  std::vector<std::string> coverage;  // The domains that --coverage has named, if it was given.

  // The sizes of the arguments that are added to the command. An input starts with a slot of that
  // size for each, in which the argument ends at the first zero byte. The rest is the file.
  std::vector<std::uint64_t> fuzzed_arguments;
  bool optional_arguments = false;  // The empty ones among them are left out.

  std::vector<std::string> writable;  // Folders that containment leaves open.
  bool allow_network = false;
  bool no_containment = false;
  bool check_heap = false;
  // A checked run goes on after the errors at this many places, to show those that they hide.
  std::uint8_t passed_heap_errors = 0;
  std::vector<std::uint64_t> crash_exit_codes;

  // A campaign learns these four from its seeds (seeds/seed_survey.hpp), while its executor runs.
  enum class Idle : std::uint8_t { undecided, is_hang, is_exit };
  Idle idle = Idle::undecided;
  std::uint64_t implicit_timeout_ms = default_timeout_ms;  // The limit without --timeout.
  std::uint64_t slow_crash_ms = 0;  // The time that a seed's crash needs to be confirmed.
  std::uint64_t long_sleep_ms = 0;  // How long any run may wait in virtual time, at the least.

  // How long a run may only wait, in the emulator's virtual time, if that is not its time limit.
  std::optional<std::uint64_t> idle_limit_ms;

  [[nodiscard]] std::uint64_t time_limit_ms() const {
    return timeout_ms.value_or(implicit_timeout_ms);
  }

  void adopt_seed_survey(const Target& surveyed) {
    idle = surveyed.idle;
    implicit_timeout_ms = surveyed.implicit_timeout_ms;
    slow_crash_ms = surveyed.slow_crash_ms;
    long_sleep_ms = surveyed.long_sleep_ms;
  }

  // For a replay. A target that ends by going idle waits no longer than it did, or it could meet a
  // watchdog that the campaign never saw.
  void extend_time_limit(std::uint64_t limit_ms) {
    if (idle == Idle::is_exit && !idle_limit_ms) idle_limit_ms = time_limit_ms();
    timeout_ms = limit_ms;
  }

  // For the run that confirms a finding, which must not fail for lack of time.
  [[nodiscard]] std::uint64_t ample_time_ms() const {
    return std::max({3 * time_limit_ms(), 2 * default_timeout_ms, slow_crash_ms});
  }

  // For runs that are slower than those of `usual`. They may compute for longer, but not wait.
  void take_ample_time(const Target& usual) {
    adopt_seed_survey(usual);
    idle_limit_ms = usual.idle_limit_ms.value_or(usual.time_limit_ms());
    timeout_ms = usual.ample_time_ms();
  }

  [[nodiscard]] bool has_real_network() const { return allow_network || no_containment; }

  [[nodiscard]] bool has_other_coverage() const {
    return std::ranges::count(coverage, "edges") < std::ssize(coverage);
  }

  [[nodiscard]] std::uint64_t argument_bytes() const {
    return std::reduce(fuzzed_arguments.begin(), fuzzed_arguments.end());
  }
};

// How findings decide a command's exit status.
struct FindingPolicy {
  static constexpr int findings_status = 3;

  bool fail = false;
  std::vector<std::string> known_files;
  // Gives the exit status for the first finding that is not known. A dialect may replace it.
  std::function<int(const Finding&)> status_for = [](const Finding&) { return findings_status; };
};

struct Settings {
  static constexpr std::uint64_t max_jobs = 1000;

  Target target;
  std::string seeds;     // Empty: start from zeros. "-": there must be a campaign to resume.
  std::string output;    // As the user gave it.
  std::string instance;  // The folder within `output` that this fuzzer writes, if not all of it.
  std::string sync;      // A folder of other fuzzers to exchange inputs with, if any.
  std::vector<std::string> foreign_queues;  // Folders of plain files to import, as they appear.
  std::vector<std::string> dictionaries;
  std::vector<std::string> domains;            // Those that are on (features.hpp).
  std::vector<std::string> mutator_libraries;  // AFL++'s custom mutators.
  std::string python_mutator;                  // The same, as the name of a module.
  std::string cmplog;                       // AFL++'s CmpLog build of the target, if there is one.
  std::vector<std::string> files_to_judge;  // If there are any, nothing is fuzzed.
  std::optional<std::uint64_t> seconds;
  std::optional<std::uint64_t> execs;
  std::optional<std::uint64_t> random_seed;
  bool until_crash = false;
  std::optional<std::uint64_t> dry_seconds;  // Stop after so long without a new entry.
  std::optional<std::uint64_t> dry_cycles;   // Or so many cycles, with no entry pending.
  FindingPolicy findings;
  std::string crash_command;     // Run in a shell after each new crash.
  std::uint64_t min_len = 0;     // Shorter inputs are padded with zeros.
  bool explore_crashes = false;  // The corpus holds inputs that crash, and no others.
  bool strict_seeds = false;     // A seed that crashes or hangs ends the campaign, once saved.
  bool try_empty_input = false;
  std::uint64_t jobs = 1;  // The number of instances.
  bool is_main = false;    // Secondary instances of AFL++ import only from a main one.

  // Cuts an input, or pads it with zeros, to a length within the user's bounds.
  void fit(Bytes& input) const {
    input.resize(std::min(std::max(input.size(), min_len), target.max_len));
  }
};

void declare_target_options(Declarations& declarations, Target& target);
void declare_coverage_option(Declarations& declarations, Target& target);
void declare_finding_options(Declarations& declarations, FindingPolicy& policy);
void declare_campaign_options(Declarations& declarations, Settings& settings);

}  // namespace braid
