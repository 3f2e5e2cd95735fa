// All that a stage sees. Only `evaluate` and `submit` run the target, and they also apply the
// feedbacks, store what is found and credit the stage, so no stage can forget to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <braid/framework/campaign_view.hpp>

namespace braid {

// A run and what became of it. An input that is too long, or that a post-processor refuses, is not
// run, and its outcome is `stopped`.
template <class Run>
struct Evaluation : Run {
  std::optional<EntryId> added;
  bool is_durable = false;  // The entry that was added is in `queue/`.
  bool reported = false;    // It has been saved as a new finding.
  ByteView repaired{};      // The stage's input with its checksums right, if they were mended.

  [[nodiscard]] bool is_find() const { return is_durable || reported; }
};

// Says where an input came from, if it is not derived from the current entry:
// "sync:peer,src:000007".
struct Provenance {
  std::string text;
};

// What this session has spent and found so far. The corpus's two tiers are described in corpus.hpp.
struct Progress {
  Work cost = 0;  // Of runs, of the observers that they asked for, and of what stages have charged.
  std::uint64_t paths = 0;  // Entries added to either tier of the corpus.
  std::uint64_t edges = 0;
  std::uint64_t findings = 0;  // That have been saved, other than hangs and runs that have strayed.
};

template <class Engine>
class Context : public CampaignView<typename Engine::StateType> {
 public:
  using Input = typename Engine::Input;

  Context(Engine& engine, Turn turn)
      : CampaignView<typename Engine::StateType>(engine.state()),
        engine_(engine),
        turn_(turn),
        attempts_at_start_(engine.evaluator().attempts()) {}

  [[nodiscard]] EntryInfo entry() const { return this->corpus().infos()[turn_.entry]; }
  [[nodiscard]] const Input& input() const { return this->corpus().input(turn_.entry); }

  // The executions that this stage has left in this turn. A stage with a fixed amount to do may
  // overdraw it.
  [[nodiscard]] std::uint64_t budget() const {
    const std::uint64_t spent = engine_.evaluator().attempts() - attempts_at_start_;
    return spent < turn_.budget ? turn_.budget - spent : 0;
  }

  [[nodiscard]] Progress progress() const { return engine_.evaluator().progress(); }

  // Counts what the stage has computed between runs, such as solving, as part of its cost.
  void charge(Work work) { engine_.evaluator().charge(work); }

  // Runs an input now. Each of `requests` switches a costly observer on for this run.
  auto evaluate(const Input& input, const auto&... requests) {
    return engine_.evaluator().evaluate(input, requests...);
  }

  // Runs an input before the stage ends, with others, which is faster.
  void submit(Input input) { engine_.evaluator().submit(std::move(input), {}); }

  // The same, and then calls learn(run), in the order of submission. That may be after `run` has
  // returned, so capture its variables by value, or call `flush` first. It must run no input.
  void submit(Input input, auto learn) {
    engine_.evaluator().submit(std::move(input), std::move(learn));
  }

  // Runs all that has been submitted.
  void flush() { engine_.evaluator().flush(); }

  // Runs a file that another fuzzer has found, as it is.
  auto import(ByteView rendering, const Provenance& from) {
    return engine_.evaluator().import(rendering, from);
  }

  // Gives an entry another input, which must have all that the entry was kept for.
  void replace_input(Input input) { replace_input(turn_.entry, std::move(input)); }
  void replace_input(EntryId id, Input input) { engine_.replace_input(id, std::move(input)); }

  // Compares the last run's `features` with an earlier run's of the same input, and hides those
  // that differ from now on. Returns how many are newly hidden.
  std::size_t mask_features(Coverage earlier) {
    return engine_.state().features.mask_differences(earlier);
  }

  // Divides work among the instances of a -j campaign. Returns whether this instance is the one to
  // run this stage on the current entry. The first to ask gets the claim, and keeps it after a
  // resumption.
  [[nodiscard]] bool claim() { return engine_.state().campaign.claim(entry()); }

  // As `claim`, but true only once for an entry, even if the process is killed and resumed.
  [[nodiscard]] bool claim_once() { return engine_.state().campaign.claim_once(entry()); }

  // Tells the scheduler that this stage has more to do on the current entry.
  void request_another_turn() { engine_.request_another_turn(); }

  // For a stage made of stages: runs one of them, if it is enabled, with a budget of its own.
  // It sees a context of type `As`, which may derive from this one to alter what gets run.
  template <template <class> class As = braid::Context>
  void run_stage(auto& slot, std::uint64_t budget) {
    engine_.template run_stage<As>(slot, Turn{turn_.entry, budget});
  }

  // As `run_stage`, but on any entry. Returns whether the stage asked for another turn there.
  template <template <class> class As = braid::Context>
  bool visit(EntryId entry, auto& slot, std::uint64_t budget) {
    return engine_.template visit<As>(slot, Turn{entry, budget});
  }

  // Calls work(context) as this stage, but with that entry as the current one.
  template <template <class> class As = braid::Context>
  void work_on(EntryId entry, std::uint64_t budget, auto&& work) {
    engine_.template work_on<As>(Turn{entry, budget}, work);
  }

  // The dead ends (dead_ends.hpp) that any stage has met since the last call.
  [[nodiscard]] auto take_dead_ends() { return engine_.state().dead_ends.take(); }

 private:
  Engine& engine_;
  Turn turn_;
  std::uint64_t attempts_at_start_;
};

// Of the current entry.
template <class Data, class Engine>
[[nodiscard]] Data& entry_data(const Context<Engine>& context) {
  return entry_data<Data>(context, context.entry().id);
}

}  // namespace braid
