// Confirms runs that look like findings, by repeating them in a fresh process. A candidate is
// stored first and judged afterwards, so a failure or a stop on the way cannot lose it.
#pragma once

#include <deque>
#include <optional>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/known_findings.hpp>
#include <braid/framework/loop/state.hpp>

namespace braid::framework::loop {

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

  // Whether the run is a new finding. Running out of memory is judged here and not by `Report`,
  // because that limit is the framework's own.
  [[nodiscard]] bool wants(const Run& run) {
    if (run.outcome != Outcome::out_of_memory) {
      return state_.fuzzer.report.judge(run) != Interest::none;
    }
    return !oom_edges_ || !oom_edges_->contains_all(run.coverage());
  }

  // Returns whether a new file was saved.
  bool confirm(const Run& run, const Origin& origin) {
    check_code();  // The input is in the in-flight file, so it is not lost if this throws.
    const bool saved = confirm(run, store().spool(state_.finding_of(run), origin.label, run.input));
    origin.effort->finds += saved && run.outcome != Outcome::timeout;
    return saved;
  }

  // `run` is the candidate's latest run, and the observers must still show it. Returns whether a
  // new file was saved.
  bool confirm(const Run& run, const Candidate& candidate) {
    const StopConditions::Grace grace(campaign_.stop);
    // A hang has stalled, or timed out twice by now, so it is repeated only if a tight --timeout
    // may have hidden a crash.
    const bool is_sure = run.outcome == Outcome::timeout && candidate.is_hang() &&
                         campaign_.settings().target.time_limit_ms() >= Target::default_timeout_ms;
    const std::optional<Finding> confirmed =
        is_sure ? wait_out(run, candidate.input) : repeat(run, candidate.input);
    check_code();
    if (!confirmed) {
      campaign_.store->code.stop_if_removed();
      store().save_as_flaky(candidate, run.finding(), run.coverage());
      return false;
    }
    remember(run);
    return save(candidate, *confirmed);
  }

  bool save(const Candidate& candidate, const Finding& confirmed) {
    const auto file = store().save(candidate, confirmed);
    if (file) count({confirmed, *file, true});
    campaign_.store->output.check_room();
    return file.has_value();
  }

  // Remembers the run of a saved finding, so that similar runs are not saved.
  void remember(const Run& run) {
    if (!wants(run)) return;
    if (run.outcome != Outcome::out_of_memory) return state_.fuzzer.report.commit(run);
    (oom_edges_ ? *oom_edges_ : oom_edges_.emplace()).insert(run.coverage());
  }

  // A finding of an earlier session counts for --fail-on-findings if it still fails.
  void count_again(const Run& run, ByteView input, const SavedFinding& saved) {
    if (!run.failed() && !wants(run)) return;
    // A crash may need the time that it had when it was confirmed.
    const bool cut_off = run.outcome == Outcome::timeout && saved.folder != Folder::hangs;
    const std::optional<Finding> finding = cut_off ? repeat(run, input) : run.finding();
    if (finding) count({*finding, saved.file, false});
  }

  // Looks the latest findings up in the files of --known. It may use the executor's observers.
  void look_up_findings() {
    if constexpr (tells_findings_apart) {
      for (; !unexamined_.empty(); unexamined_.pop_front()) {
        const StopConditions::Grace grace(campaign_.stop);
        const auto& [finding, file, is_new] = unexamined_.front();
        const std::optional<Bytes> input = store().read(file);
        if (!input || !known_.contains(state_.fuzzer.executor.fingerprints_of(*input, finding))) {
          count_as_open(unexamined_.front());
        } else if (is_new) {
          campaign_.session.notice("known, so it does not count: " + printable(file.native()));
        }
      }
    }
  }

  // Called at the end. A finding that there was no time to look up or to confirm counts as new.
  void conclude() {
    try {
      look_up_findings();
    } catch (const Stopped&) {
      for (const Saved& saved : std::exchange(unexamined_, {})) count_as_open(saved);
    }
    if (campaign_.store) store().count_waiting();
  }

 private:
  static constexpr bool tells_findings_apart =
      requires(State& state) { state.fuzzer.executor.fingerprints_of(ByteView{}, Finding{}); };
  // A crash can depend on the timing of threads.
  static constexpr int max_attempts = 3;

  struct Saved {
    Finding finding;
    std::filesystem::path file;
    bool is_new;
  };

  FindingStore& store() { return campaign_.store->findings; }

  // An idle hang may only sleep before it crashes, and to wait for that takes no real time.
  Finding wait_out(const Run& hang, ByteView input) {
    if (!hang.is_idle_hang()) return hang.finding();
    const Execution again = state_.fuzzer.executor.run_fresh(input);
    return again.faulted() ? again.finding() : hang.finding();
  }

  // Runs the input in a fresh process, and returns the finding that it shows, if any.
  std::optional<Finding> repeat(const Run& run, ByteView input) {
    Finding seen = state_.finding_of(run);
    // A candidate from the spool may have ended well this time.
    const bool is_finding = run.failed() || wants(run);
    for (int attempts = store().is_often_flaky(seen) ? 1 : max_attempts; attempts > 0; --attempts) {
      const Execution again = state_.run_fresh(input, run);
      if (again.outcome == run.outcome && is_finding) return seen;
      if (again.outcome == Outcome::crash) return again.finding();
      if (run.outcome == Outcome::timeout) return seen;  // The repeat had more time.
    }
    return std::nullopt;
  }

  // Throws if the target's files have been overwritten. If they have only been touched, running an
  // entry of the corpus shows whether the target still works.
  void check_code() {
    state_.watch_code();
    if (!campaign_.store->code.in_doubt() || state_.corpus.empty()) return;
    Bytes entry;
    if (!state_.renderer.render(state_.corpus.input(0), entry)) return;
    campaign_.store->code.settle_doubt(
        campaign_.suits_corpus(state_.fuzzer.executor.run_fresh(entry)));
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
      campaign_.stop.note_crash();
    }
  }

  State& state_;
  Campaign& campaign_;
  KnownFindings known_;
  std::deque<Saved> unexamined_;
  std::optional<EdgeSet> oom_edges_;  // Unset until a run has run out of memory.
};

}  // namespace braid::framework::loop
