// Takes a run that looks like a finding to its place on the disk. It is stored first and judged
// afterwards, so that nothing which fails or is stopped on the way can lose it.
#pragma once

#include <deque>
#include <optional>

#include <braid/framework/detail/state.hpp>
#include <braid/framework/error.hpp>
#include <braid/framework/known_findings.hpp>

namespace braid::detail {

template <class State>
class Confirmer {
 public:
  using Run = typename State::Run;

  explicit Confirmer(State& state) : state_(state), campaign_(state.campaign) {}

  // Throws UsageError.
  void read_known_findings() {
    const auto& files = campaign_.settings().findings.known_files;
    if (!files.empty() && !tells_findings_apart) {
      throw UsageError(
          "--known needs an executor that tells findings apart, as the emulator does; leave it "
          "out");
    }
    known_ = KnownFindings(files);
  }

  // The limit on memory is the framework's own, so it answers for that whatever `Report` says.
  [[nodiscard]] bool wants(const Run& run) {
    if (run.outcome != Outcome::out_of_memory) {
      return state_.fuzzer.report.judge(run) != Interest::none;
    }
    return !oom_edges_ || !oom_edges_->contains_all(run.coverage());
  }

  void confirm(const Run& run, ByteView input, const Origin& origin) {
    const bool saved = confirm(run, store().spool(run.finding(), origin.label, input));
    origin.effort->finds += saved && run.outcome != Outcome::timeout;
  }

  // `run` is the candidate's, and the observers still show it. Returns whether it made a new file.
  bool confirm(const Run& run, const Candidate& candidate) {
    const StopConditions::Grace grace(campaign_.stop_conditions());
    const std::optional<Finding> confirmed = repeat(run, candidate.input);
    state_.watch_code();
    if (!confirmed) {
      campaign_.code().vouch_for_success();
      store().save_as_flaky(candidate, run.finding(), run.coverage());
      return false;
    }
    campaign_.code().vouch_for_failure();
    remember(run);
    const auto file = store().save(candidate, *confirmed);
    if (file) count({*confirmed, *file, true});
    campaign_.output().check_room();
    return file.has_value();
  }

  // For the run of a file that an earlier session saved.
  void recall(const Run& run, ByteView input, const std::filesystem::path& file) {
    const bool wanted = wants(run);
    if (wanted) remember(run);
    if (!campaign_.settings().findings.fail || !(wanted || run.failed())) return;
    // A file of crashes/ may need the time that it had when it was confirmed.
    const auto finding = run.outcome == Outcome::timeout ? repeat(run, input) : run.finding();
    if (finding) count({*finding, file, false});
  }

  // Looks the latest findings up in the files of --known. It may use the executor's observers.
  void look_up_findings() {
    if constexpr (tells_findings_apart) {
      for (; !unexamined_.empty(); unexamined_.pop_front()) {
        const StopConditions::Grace grace(campaign_.stop_conditions());
        const std::optional<Bytes> input = store().read(unexamined_.front().file);
        if (input && known_.contains(state_.fuzzer.executor.fingerprints_of(*input))) continue;
        count_as_open(unexamined_.front());
      }
    }
  }

  // At the end. What there is no time to look up counts as new.
  void look_up_last_findings() try { look_up_findings(); } catch (const Stopped&) {
    for (const Saved& saved : std::exchange(unexamined_, {})) count_as_open(saved);
  }

 private:
  static constexpr bool tells_findings_apart =
      requires(State& state) { state.fuzzer.executor.fingerprints_of(ByteView{}); };
  // A crash can depend on the timing of threads.
  static constexpr int max_attempts = 3;

  struct Saved {
    Finding finding;
    std::filesystem::path file;
    bool is_new;
  };

  FindingStore& store() { return campaign_.findings(); }

  // What the input does in a fresh process, if that is a finding.
  std::optional<Finding> repeat(const Run& run, ByteView input) {
    const Finding seen = run.finding();
    // A hang has had its second run. Only a tight limit is likely to have hidden a crash.
    const bool hang = run.outcome == Outcome::timeout;
    if (hang && campaign_.settings().target.time_limit_ms() >= Target::default_timeout_ms) {
      return seen;
    }
    for (int attempts = store().is_often_flaky(seen) ? 1 : max_attempts; attempts > 0; --attempts) {
      const Execution again = state_.fuzzer.executor.run_fresh(input);
      if (hang) return again.outcome == Outcome::crash ? again.finding() : seen;
      if (again.outcome == run.outcome) return seen;
      if (again.outcome == Outcome::crash) return again.finding();
    }
    return std::nullopt;
  }

  void remember(const Run& run) {
    if (run.outcome != Outcome::out_of_memory) return state_.fuzzer.report.commit(run);
    (oom_edges_ ? *oom_edges_ : oom_edges_.emplace()).insert(run.coverage());
  }

  void count(Saved saved) {
    if (known_.empty()) return count_as_open(saved);
    unexamined_.push_back(std::move(saved));
  }

  void count_as_open(const Saved& saved) {
    const FindingPolicy& policy = campaign_.settings().findings;
    if (policy.status_for(saved.finding) == 0) return;
    store().count_as_open(saved.finding);
    // Once the campaign is bound to fail, the kind of the finding makes no difference.
    if (saved.is_new && (policy.fail || folder_for(saved.finding) == Folder::crashes)) {
      campaign_.stop_conditions().note_crash();
    }
  }

  State& state_;
  Campaign& campaign_;
  KnownFindings known_;
  std::deque<Saved> unexamined_;
  std::optional<EdgeSet> oom_edges_;  // Nothing until the first.
};

}  // namespace braid::detail
