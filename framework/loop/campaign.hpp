// The side of a campaign that does not depend on the types of its parts: the command line, the
// output directory, the clock and the reasons to stop.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include <braid/framework/command_line/command_line.hpp>
#include <braid/framework/entry.hpp>
#include <braid/framework/loop/slow_inputs.hpp>
#include <braid/framework/loop/stop_conditions.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/status.hpp>
#include <braid/framework/store/code_watch.hpp>
#include <braid/framework/store/finding_store.hpp>
#include <braid/framework/store/input_files.hpp>
#include <braid/framework/store/output_directory.hpp>
#include <braid/framework/store/saved_state.hpp>
#include <braid/framework/team/import.hpp>

namespace braid::framework {
class Instance;
}

namespace braid::framework::loop {

// A fuzzer's monitor, whatever its type.
struct Display {
  std::function<void(const std::string&)> notice;
  std::function<void(const Status&)> update;
};

class Campaign {
 public:
  explicit Campaign(std::string name);
  ~Campaign();
  Campaign(const Campaign&) = delete;
  Campaign& operator=(const Campaign&) = delete;

  [[nodiscard]] Declarations& declarations() { return declarations_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const Session& session() const { return session_; }
  [[nodiscard]] Totals& totals() { return totals_; }
  [[nodiscard]] OutputDirectory& output() { return *output_; }
  [[nodiscard]] FindingStore& findings() { return *findings_; }
  [[nodiscard]] CodeWatch& code() { return *code_; }
  [[nodiscard]] StopConditions& stop_conditions() { return stop_; }
  [[nodiscard]] const std::vector<InputFile>& seeds() const { return seeds_; }

  // For an executor whose target is linked into this program.
  void hold_target() { holds_target_ = true; }

  // Returns false if the command line asked only for something to be printed.
  bool read_command_line(int argc, const char* const* argv, Dialect dialect);

  void show_on(Display display) { display_ = std::move(display); }

  // For -j. Calls `fuzz` in a new process for each instance, where this object has become that
  // instance's. Such a process calls `release` and exits, so only the supervisor returns.
  void supervise(const std::function<void()>& fuzz, const std::function<void()>& release);

  // Takes the output directory, and restores what an earlier session left there.
  SavedState open(const std::string& program);

  // For the progress bar: one more of the seeds and stored files has been dealt with.
  void count_loaded();

  // Whether the program, a library or an option differs from the last start's.
  [[nodiscard]] bool target_changed() const { return target_changed_; }

  // Once the target has been shown to work.
  void record_target();
  void begin(std::size_t resumed_entries, std::size_t seeds, std::size_t edges);

  // Reads a seed or a stored entry, or tells the user why not.
  [[nodiscard]] std::optional<Bytes> read_input(const InputFile& file);
  void skip_input(const InputFile& file, std::string_view reason);
  void skip_input(const InputFile& file, const Execution& run);
  [[noreturn]] void fail_without_inputs(std::string_view target_said) const;

  // A campaign that has fuzzed nothing must not pass for one that has found nothing.
  void stopped_while_starting() const;

  [[nodiscard]] bool suits_corpus(const Execution& run) const {
    return run.outcome == (settings_.explore_crashes ? Outcome::crash : Outcome::exit);
  }

  [[nodiscard]] bool is_open() const { return findings_.has_value(); }

  // Those of earlier sessions that this instance has to run again.
  [[nodiscard]] std::vector<SavedFinding> saved_findings() const;

  // At the end. Throws FailedOnFindings if the user has asked for that.
  void give_verdict() const;

  // What the other instances have found, and those of an earlier session with more of them.
  [[nodiscard]] bool imports_due() const {
    return next_imports_ && session_seconds() >= *next_imports_;
  }
  [[nodiscard]] std::optional<Import> next_import();
  [[nodiscard]] SlotState& importing() { return importing_; }

  // For the running stage; see Context.
  [[nodiscard]] bool claim(const EntryInfo& entry);
  [[nodiscard]] bool claim_once(const EntryInfo& entry);

  // For when the stages have nothing to try. Waits a moment for another fuzzer to bring something,
  // or returns false if there is no point.
  [[nodiscard]] bool wait_for_others(bool in_cluster);

  [[nodiscard]] bool should_stop() { return stop_.should_stop(); }
  [[nodiscard]] std::uint64_t execs_left() const;
  [[nodiscard]] double session_seconds() const;
  [[nodiscard]] std::uint64_t session_execs() const { return totals_.execs - execs_at_start_; }

  // Whether it would by now be odd for every run to have taken the same path.
  [[nodiscard]] bool enough_runs_to_judge() const;
  [[nodiscard]] bool long_enough_to_judge() const;
  void warn_of_one_path(std::string_view target_said) const;

  // A cycle is as many turns as there are entries, whatever the scheduler's order.
  void count_turn(std::size_t corpus_size);

  // The stage that is running. Time and runs are credited to it.
  [[nodiscard]] SlotState& stage() { return *stage_; }

  class StageScope {
   public:
    StageScope(Campaign& campaign, SlotState& stage)
        : campaign_(campaign), outer_(campaign.switch_stage(stage)) {}
    ~StageScope() { campaign_.switch_stage(outer_); }
    StageScope(const StageScope&) = delete;
    StageScope& operator=(const StageScope&) = delete;

   private:
    Campaign& campaign_;
    SlotState& outer_;
  };

  // Of an input that the running stage has just made from `parent`, or imported.
  [[nodiscard]] Origin origin(const EntryInfo& parent, std::string_view provenance) const;

  // "time:MS,execs:N", for the name of a file found now.
  [[nodiscard]] std::string moment() const;

  std::uint32_t save_entry(std::string_view label, ByteView input, bool is_find);
  void rewrite_entry(const EntryInfo& entry, ByteView input);

  void time_run(std::chrono::nanoseconds time) { slowest_run_ = std::max(slowest_run_, time); }

  // Whether it is time to call `publish` or `save_state` again.
  [[nodiscard]] bool status_due() const { return session_seconds() >= next_status_; }
  [[nodiscard]] bool state_due() const { return session_seconds() >= next_state_; }

  // Adds the campaign's own figures, shows them, and writes the statistics files when they are due.
  void publish(Status& status);
  void save_state(SavedState state);

 private:
  static constexpr double state_period = 60;  // Seconds.

  SlotState& switch_stage(SlotState& stage);
  void show(const Status& status);
  void list_parts() const;
  void take_stored_target();
  void list_seeds();
  void choose_extension();
  void write_statistics(const Status& status);

  std::string name_;
  std::vector<std::string> command_line_;
  Declarations declarations_;
  Settings settings_;
  Session session_;
  StopConditions stop_{settings_};
  Display display_;
  std::optional<OutputDirectory> output_;
  std::optional<FindingStore> findings_;
  std::optional<CodeWatch> code_;
  std::unique_ptr<Instance> instance_;
  std::vector<InputFile> seeds_;
  std::vector<std::string> skip_reasons_;
  Status last_status_;
  bool holds_target_ = false;
  bool target_changed_ = false;

  SlotState between_stages_;
  SlotState importing_;
  SlotState* stage_ = &between_stages_;
  double stage_since_ = 0;
  std::size_t turns_in_cycle_ = 0;
  std::size_t entries_at_cycle_ = 0;

  Totals totals_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double seconds_at_start_ = 0;
  std::uint64_t execs_at_start_ = 0;
  double next_status_ = 0;
  double next_files_ = 0;
  double next_state_ = 0;
  std::optional<double> next_imports_ = 0;
  std::chrono::nanoseconds slowest_run_{};
  double speed_ = 0;
  double speed_measured_at_ = 0;
  std::uint64_t execs_when_measured_ = 0;
};

}  // namespace braid::framework::loop
