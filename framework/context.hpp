// All that a stage sees. Only `evaluate` and `submit` run the target, and they also apply the
// feedbacks, store what is found and credit the stage, so no stage can forget to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include <braid/base/random.hpp>
#include <braid/framework/entry.hpp>
#include <braid/framework/observation.hpp>

namespace braid {

// A run and what became of it.
template <class ObserverParts>
struct Evaluation : Observation<ObserverParts> {
  std::optional<EntryId> added;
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
};

template <class Engine>
class Context {
 public:
  using Input = typename Engine::Input;

  Context(Engine& engine, Turn turn)
      : engine_(engine), turn_(turn), execs_at_start_(engine.evaluator().execs()) {}

  [[nodiscard]] EntryInfo entry() const { return corpus().infos()[turn_.entry]; }
  [[nodiscard]] const Input& input() const { return corpus().input(turn_.entry); }
  [[nodiscard]] const auto& corpus() const { return engine_.state().corpus; }
  [[nodiscard]] Random& random() const { return engine_.state().random; }
  [[nodiscard]] std::size_t max_size() const {
    return engine_.state().campaign.settings().target.max_len;
  }

  // Whether the target reads its input as a sequence of messages (base/messages.hpp).
  [[nodiscard]] bool takes_messages() const {
    return engine_.state().campaign.session.socket.has_value();
  }

  // The executions that this stage has left in this turn. A stage with a fixed amount to do may
  // overdraw it.
  [[nodiscard]] std::uint64_t budget() const {
    const std::uint64_t spent = engine_.evaluator().execs() - execs_at_start_;
    return spent < turn_.budget ? turn_.budget - spent : 0;
  }

  [[nodiscard]] Progress progress() const { return engine_.evaluator().progress(); }

  // Counts what the stage has computed between runs, such as solving, as part of its cost.
  void charge(Work work) { engine_.evaluator().charge(work); }

  // Runs an input now. Each of `requests` switches a costly observer on for this run.
  auto evaluate(const Input& input, const auto&... requests) {
    return engine_.evaluator().evaluate(input, requests...);
  }

  // Runs an input before the stage ends, with others. Faster, for a stage that needs no answer.
  void submit(const Input& input) { engine_.evaluator().submit(input); }
  void submit(Input&& input) { engine_.evaluator().submit(std::move(input)); }

  // Runs an input that another fuzzer found.
  auto import(const Input& input, const Provenance& from) {
    return engine_.evaluator().import(input, from);
  }

  // Gives the current entry another input, which must behave the same.
  void replace_input(Input input) { engine_.replace_input(turn_.entry, std::move(input)); }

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

  // The data of this type that is kept with an entry. List it in the stage's `EntryData`.
  template <class Data>
  [[nodiscard]] Data& data_of(EntryId id) const {
    static_assert(boost::mp11::mp_contains<typename Engine::StateType::EntryData, Data>::value,
                  "Declare this type in the part: using EntryData = Types<...>;");
    return std::get<Data>(engine_.state().corpus.data(id));
  }

  // The campaign's one value of this type. List it in the stage's `Shared`.
  template <class Data>
  [[nodiscard]] Data& shared() const {
    static_assert(boost::mp11::mp_contains<typename Engine::StateType::Shared, Data>::value,
                  "Declare this type in the part: using Shared = Types<...>;");
    return std::get<Data>(engine_.state().shared);
  }

 private:
  Engine& engine_;
  Turn turn_;
  std::uint64_t execs_at_start_;
};

// These spare generic code from writing `context.template ...`.

template <class Data, class Engine>
[[nodiscard]] Data& entry_data(const Context<Engine>& context, EntryId id) {
  return context.template data_of<Data>(id);
}

template <class Data, class Engine>
[[nodiscard]] Data& entry_data(const Context<Engine>& context) {
  return entry_data<Data>(context, context.entry().id);
}

template <class Data, class Engine>
[[nodiscard]] Data& shared(const Context<Engine>& context) {
  return context.template shared<Data>();
}

}  // namespace braid
