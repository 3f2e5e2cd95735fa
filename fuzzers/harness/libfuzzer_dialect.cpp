#include <braid/fuzzers/harness/libfuzzer_dialect.hpp>

#include <filesystem>

#include <fmt/core.h>

#include <braid/base/process/child_process.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/in_process/replay.hpp>
#include <braid/executors/target/executor_options.hpp>
#include <braid/framework/store/input_files.hpp>
#include <braid/fuzzers/harness/libfuzzer_command.hpp>
#include <braid/fuzzers/harness/libfuzzer_flags.hpp>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* summary =
    "Fuzzes the harness in this program, from the corpus folders that are named. Given files, it "
    "runs each of them once. Without -o it stops at the first finding, as libFuzzer does.";

// One start of a harness, from its command line to its exit status.
class HarnessCommand {
 public:
  HarnessCommand(int argc, char** argv)
      : argc_(argc), argv_(argv), name_(program_name(argc, argv)), words_(argc, argv) {}

  int run(const HarnessCampaign& campaign) {
    if (words_.is_regression_run()) return run_regression();
    const Dialect dialect{.summary = summary,
                          .declare = std::bind_front(&HarnessCommand::declare, this),
                          .finish = std::bind_front(&HarnessCommand::finish, this),
                          .is_libfuzzer = true};
    const int status = campaign(words_.argc(), words_.argv(), dialect);
    const int failure = exit_status_of(name_, [&] { hand_over_results(); });
    return status != 0 ? status : failure;
  }

 private:
  void declare(Declarations& declarations, Settings& settings) {
    declarations_ = &declarations;
    declarations.option({"--sync", "DIR", "Exchange inputs with the fuzzers in this folder"},
                        settings.sync);
    declarations.option(
        {"--libfuzzer", "K=V", "Or -K=V: a flag of libFuzzer's"},
        [this, &settings](const std::string& word) { flags_.read(word, settings); });
  }

  void finish(Settings& settings) {
    settings.try_empty_input = true;
    if (!settings.target.memory_mb) settings.target.memory_mb = Replay{}.memory_mb;
    if (flags_.instances() > 0) settings.jobs = flags_.instances();
    if (!flags_.detect_leaks) declarations_->give("--ignore-leaks");
    choose_seeds(settings);
    if (!settings.findings.fail) fail_as_libfuzzer(settings);
    is_temporary_ = settings.output.empty();
    if (is_temporary_) {
      settings.output = workspace() / "out";
      settings.until_crash |= flags_.fork == 0 || !flags_.ignore_crashes;
    }
    output_ = settings.output;
    replay_ = replay_with(settings.target);
  }

  void choose_seeds(Settings& settings) {
    std::vector<std::string> sources = words_.folders();
    std::ranges::copy(words_.files(), std::back_inserter(sources));
    std::ranges::copy(flags_.seed_inputs, std::back_inserter(sources));
    if (sources.empty()) return;
    if (!settings.seeds.empty() && settings.seeds != "-") sources.push_back(settings.seeds);
    const fs::path seeds = workspace() / "seeds";
    settings.seeds = gather_seeds(sources, settings.target.max_len, seeds) ? seeds : "";
  }

  // Braid's default time limit is far below libFuzzer's, so a hang fails only under a given one.
  void fail_as_libfuzzer(Settings& settings) const {
    ExitStatuses statuses = flags_.statuses;
    const bool forks = flags_.fork > 0;
    if (!settings.target.timeout_ms || (forks && flags_.ignore_timeouts)) statuses.timeout = 0;
    if (forks && flags_.ignore_ooms) statuses.out_of_memory = 0;
    settings.findings.fail = true;
    settings.findings.status_for = [statuses](const Finding& each) { return statuses.of(each); };
  }

  // A temporary folder, which is made when it is first needed.
  const fs::path& workspace() {
    if (!workspace_.empty()) return workspace_;
    std::string path = fs::temp_directory_path() / "braid-harness-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) {
      throw UsageError(fmt::format("cannot create {}: {}; set TMPDIR to a writable folder",
                                   quoted(path), std::generic_category().message(errno)));
    }
    return workspace_ = path;
  }

  // If a copy fails, the workspace stays, so that nothing is lost.
  void hand_over_results() {
    const ArtifactNames& names = flags_.artifacts;
    Artifacts artifacts;
    try {
      if (is_temporary_ || !names.prefix.empty() || !names.exact_path.empty()) {
        artifacts = export_findings(output_,
                                    {names.prefix.empty() ? "./" : names.prefix, names.exact_path});
      }
      if (is_temporary_ && !artifacts.crashes.empty()) show_report(artifacts.crashes.front());
      if (is_temporary_ && !words_.folders().empty())
        export_corpus(output_, words_.folders().front());
    } catch (const std::system_error& error) {
      throw std::runtime_error(fmt::format("{}; the results are still in {}",
                                           printable(error.what()), quoted(output_.native())));
    }
    if (!workspace_.empty()) fs::remove_all(workspace_);
    // libFuzzer does not ask whether a crash repeats.
    if (is_temporary_ && artifacts.any_flaky && artifacts.crashes.empty()) {
      throw FailedOnFindings("the harness has crashed, but only after earlier inputs",
                             flags_.statuses.error);
    }
  }

  // Runs the crash again to print its report, since a worker's output is discarded and a CI job's
  // log should have one.
  void show_report(const std::string& crash) try {
    files_ = {crash};
    replay_.timeout_ms = std::min<std::uint64_t>(replay_.timeout_ms, 60'000);
    std::fflush(nullptr);
    ChildProcess::run({}, [this] { return replay_in_place(argc_, argv_, files_, replay_); }).wait();
  } catch (const std::system_error&) {
    return;  // The crash itself has been saved.
  }

  [[nodiscard]] Replay replay_with(const Target& target) const {
    Replay replay{.check_leaks = flags_.detect_leaks, .statuses = flags_.statuses};
    if (flags_.has_max_len) replay.max_len = target.max_len;
    replay.timeout_ms = target.timeout_ms.value_or(replay.timeout_ms);
    replay.memory_mb = target.memory_mb.value_or(replay.memory_mb);
    return replay;
  }

  // Returns false if it has only printed the help.
  bool plan_regression() {
    Settings settings;
    Declarations declarations;
    executor_support::ExecutorOptions executor;
    declare_campaign_options(declarations, settings);
    declare_target_options(declarations, settings.target);
    executor.declare(declarations);
    declarations.option({"--ignore-leaks", "", "The same as -detect_leaks=0"},
                        [this](const std::string&) { flags_.detect_leaks = false; });
    declare(declarations, settings);
    const Dialect dialect{.summary = summary, .holds_target = true};
    if (!read_command_line(words_.argc(), words_.argv(), dialect, declarations)) return false;

    if (!settings.findings.known_files.empty()) {
      throw UsageError(
          "--known needs an executor that tells findings apart, which a harness lacks; leave it "
          "out");
    }
    replay_ = replay_with(settings.target);
    if (settings.findings.fail) {
      constexpr int status = FindingPolicy::findings_status;
      replay_.statuses = {status, status, status};
      replay_.sanitizer_status = status;
    }
    files_ = words_.files();
    replay_.with_empty_input = files_.empty();
    replay_.rounds = std::max<std::uint64_t>(settings.execs.value_or(1), 1);
    std::vector<std::string> sources = words_.folders();
    std::ranges::copy(flags_.seed_inputs, std::back_inserter(sources));
    if (!settings.seeds.empty()) sources.push_back(settings.seeds);
    for (const std::string& source : sources) {
      for (const InputFile& file : list_input_files(source)) files_.push_back(file.path);
    }
    for (const std::string& assignment : settings.target.environment) {
      const std::size_t equals = assignment.find('=');
      setenv(assignment.substr(0, equals).c_str(), assignment.substr(equals + 1).c_str(), 1);
    }
    return true;
  }

  int run_regression() {
    bool is_planned = false;
    const int status = exit_status_of(name_, [&] { is_planned = plan_regression(); });
    return is_planned ? replay_in_place(argc_, argv_, files_, replay_) : status;
  }

  int argc_;
  char** argv_;
  std::string name_;
  LibFuzzerCommand words_;
  LibFuzzerFlags flags_;
  const Declarations* declarations_ = nullptr;
  fs::path workspace_;
  fs::path output_;
  bool is_temporary_ = false;  // There is no -o, so the results go where libFuzzer puts them.
  Replay replay_;
  std::vector<std::string> files_;  // To replay.
};

}  // namespace

int run_as_libfuzzer(int argc, char** argv, const HarnessCampaign& campaign) {
  return HarnessCommand(argc, argv).run(campaign);
}

}  // namespace braid::detail
