// Loads the findings when a campaign starts. It shows the saved ones to `Report`, and confirms the
// candidates in the spool, which are left from an earlier session or are failing seeds.
#pragma once

#include <vector>

#include <braid/base/text.hpp>
#include <braid/framework/loop/confirmer.hpp>
#include <braid/framework/loop/state.hpp>

namespace braid::framework::loop {

template <class State>
class FindingLoader {
 public:
  using Run = typename State::Run;

  FindingLoader(State& state, Confirmer<State>& confirmer)
      : state_(state), confirmer_(confirmer), campaign_(state.campaign) {}

  // Spools a seed or an entry that has failed. It is confirmed only once the target is known to
  // work, or a wrong command line would fill crashes/.
  void hold(const Run& run, std::string label, ByteView input) {
    if (store().has(run.finding(), input)) return;
    held_.push_back(store().spool(state_.finding_of(run), std::move(label), input).number);
  }

  [[nodiscard]] bool holds_any() const { return !held_.empty(); }

  void drop_held() {
    for (const std::uint32_t number : held_) campaign_.store->output.remove(Folder::spool, number);
  }

  void recall_saved() {
    for (const SavedFinding& saved : campaign_.instance->saved_findings(campaign_.store->output)) {
      if (campaign_.loading) campaign_.loading->advance();
      const std::optional<Bytes> input = store().read(saved.file);
      if (!input) {
        campaign_.session.notice("warning: cannot be read, or is larger than --max-len: " +
                                 printable(saved.file.native()));
        if (saved.counts) store().count_as_open({});
        continue;
      }
      // A short run shows a hang's edges. Only --fail-on-findings needs to know that it still
      // hangs.
      const bool in_full = saved.folder != Folder::hangs || saved.counts;
      const Run run = in_full ? state_.run_finding(*input, saved.file.filename().native())
                              : run_briefly(*input);
      if (saved.counts) confirmer_.count_again(run, *input, saved);
      if (saved.is_own) confirmer_.remember(run);
    }
  }

  void drain_spool() {
    const StopConditions::Grace grace(campaign_.stop);
    for (const std::uint32_t number : store().waiting()) {
      if (const std::optional<Candidate> candidate = store().spooled(number)) settle(*candidate);
    }
    for (const Bytes& input : store().in_flight().inputs()) judge_again(input);
    store().in_flight().clear();
  }

 private:
  FindingStore& store() { return campaign_.store->findings; }

  Run run_briefly(ByteView input) { return state_.run_now(input, state_.slow.limit()); }

  void settle(const Candidate& candidate) {
    // A deadlock ends its run by itself, and a brief run might not get that far.
    const bool known_to_hang = candidate.is_hang() && !candidate.is_deadlock() &&
                               !campaign_.store->resumption.target_changed;
    const Run run = known_to_hang ? run_briefly(candidate.input)
                                  : state_.run_finding(candidate.input, candidate.kind);
    // `Report` wanted this once, but one that has been saved since may have used up its edges.
    if (!candidate.oracle().empty() && !run.failed() && !confirmer_.wants(run)) {
      confirmer_.save(candidate, {.kind = FindingKind::oracle, .oracle = candidate.oracle()});
      return;
    }
    // A candidate that is like a saved finding is dropped, unless it is a seed, or has only now
    // timed out.
    const bool is_old = run.failed() && !confirmer_.wants(run) && !candidate.is_seed() &&
                        (run.outcome != Outcome::timeout || candidate.is_hang());
    if (is_old || (candidate.is_hang() && !run.failed())) return store().discard(candidate);
    confirmer_.confirm(run, candidate);
  }

  // Judges an input that an earlier session sent to the target, but ended before the result.
  void judge_again(const Bytes& input) {
    const std::string label = campaign_.meter.moment() + ",op:resume";
    if (input.size() > campaign_.settings().target.max_len)
      return void(store().spool({}, label, input));
    const Run brief = run_suspect(input, label);
    if (!confirmer_.wants(brief)) return;
    const Run run = brief.outcome == Outcome::timeout ? state_.run_warm(input) : brief;
    if (!confirmer_.wants(run)) return;
    confirmer_.confirm(run, store().spool(state_.finding_of(run), label, input));
  }

  // The input may be what ended that session. If it fails again it is moved to flaky/, so that it
  // does not end every later session.
  Run run_suspect(const Bytes& input, const std::string& label) try {
    return run_briefly(input);
  } catch (const std::runtime_error&) {
    store().save_as_flaky(store().spool({}, label, input));
    store().in_flight().remove(input);
    throw;
  }

  State& state_;
  Confirmer<State>& confirmer_;
  Campaign& campaign_;
  std::vector<std::uint32_t> held_;
};

}  // namespace braid::framework::loop
