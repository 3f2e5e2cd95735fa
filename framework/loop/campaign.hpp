// The side of a campaign that does not depend on the types of the fuzzer's parts. It owns the
// objects that each do one job, and has the steps that involve several of them.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <braid/base/progress_bar.hpp>
#include <braid/framework/entry.hpp>
#include <braid/framework/loop/meter.hpp>
#include <braid/framework/loop/running_stage.hpp>
#include <braid/framework/loop/stop_conditions.hpp>
#include <braid/framework/store/campaign_store.hpp>
#include <braid/framework/store/input_files.hpp>
#include <braid/framework/team/instance.hpp>

namespace braid::framework::loop {

// The fuzzer's monitor, whatever its type.
struct Display {
  std::function<void(const std::string&)> notice;
  std::function<void(const Status&)> update;
};

class Campaign {
 public:
  explicit Campaign(std::string name);

  [[nodiscard]] const Settings& settings() const { return config.settings; }

  // Runs a -j campaign. Each instance is a new process, in which this object has become that
  // instance's. It calls `fuzz` and then `release`, and exits, so only the supervisor returns.
  void supervise(const std::function<void()>& fuzz, const std::function<void()>& release);

  // Opens the store and joins the team. `program` is the file under test. Returns the seeds.
  [[nodiscard]] std::vector<InputFile> open(const std::string& program);

  // Called when the first inputs have been loaded, and the fuzzing begins.
  void begin(std::size_t resumed_entries, std::size_t seeds, std::size_t edges);

  // Tells the user that nothing was fuzzed, and throws if that could pass for a clean result.
  void stopped_while_starting() const;

  void warn_of_one_path(std::string_view target_said) const;

  // Tells the user, once, what would speed up a slow campaign. No lines mean that it is not slow.
  [[nodiscard]] bool wants_advice() const;
  void advise(const std::vector<std::string>& lines);

  // Throws FailedOnFindings if there are findings and --fail-on-findings was given.
  void give_verdict() const;

  [[nodiscard]] std::uint64_t execs_left() const;

  // Whether the run ended as those of the corpus must.
  [[nodiscard]] bool suits_corpus(const Execution& run) const {
    return run.outcome == (settings().explore_crashes ? Outcome::crash : Outcome::exit);
  }

  // The origin of an input that the running stage has made from `parent`, or has imported.
  [[nodiscard]] Origin origin(const EntryInfo& parent, std::string_view provenance) const;

  // Saves an input in queue/ and returns its number. A find is any entry that is not a seed.
  std::uint32_t save_entry(std::string_view label, ByteView input, bool is_find);
  void rewrite_entry(const EntryInfo& entry, ByteView input);
  [[nodiscard]] std::filesystem::path file_of(const EntryInfo& entry) const;

  // These are Context's, for the running stage.
  [[nodiscard]] bool claim(const EntryInfo& entry);
  [[nodiscard]] bool claim_once(const EntryInfo& entry);

  // Adds the campaign's own figures to those of the parts, shows them, and stores them when due.
  void publish(Status& status);
  [[nodiscard]] bool status_due() const { return meter.session_seconds() >= next_status_; }

  Configuration config;
  Meter meter;
  RunningStage stage{meter};
  StopConditions stop{config.settings};
  Session session;
  Display display;
  std::optional<ProgressBar> loading;    // While the first inputs are run.
  std::unique_ptr<CampaignStore> store;  // Null until `open` has succeeded, and in a supervisor.
  std::unique_ptr<Instance> instance;

 private:
  void recall_seed_survey();
  void show(const Status& status);

  Status last_status_;
  double next_status_ = 0;
  double began_at_ = 0;
  bool has_advised_ = false;
};

}  // namespace braid::framework::loop
