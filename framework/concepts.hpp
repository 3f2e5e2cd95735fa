// What each kind of part must do. parts.hpp lists what any part may declare besides.
#pragma once

#include <concepts>
#include <span>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/entry.hpp>
#include <braid/framework/parts.hpp>
#include <braid/framework/status.hpp>

namespace braid {

// Holds what the last run left behind. An executor fills in the types of observer that it knows.
// Any other has `void observe(const auto& run)`, which is called after each run, in the order of
// the executor's arguments. An observer may supply features too (features.hpp).
template <class T>
concept Observer = Named<T> && std::movable<T>;

// Runs the renderings of inputs. Its `parts` are its observers.
//
// `run` reports a time-out once the run has done `limit` work. It may take further arguments, which
// switch costly observers on. `run_fresh` uses a process that has run no other input, gives it
// Target::ample_time_ms, and leaves the observers alone. The seeds may raise the time limit, so
// read it for each run. These are optional:
//
//   void verify()                 after the seeds have run; throws UsageError if they were no use
//   std::string target_said()     what the last run complained of, as the end of a sentence
//   span<const Bytes> tokens()    what the target offers for Tokens, which `Shared` must list
//   vector<string> code_files()   the paths of the program and of the libraries that it has loaded
//   vector<string> advice()       if its runs are slow, a line for each thing that would help
//   bool holds_target             a constant: the target is linked in, so the user names none
//
//   Fingerprints fingerprints_of(ByteView, const Finding&)   for --known; it may run the input
//   vector<InputFile> unpack(vector<InputFile>, const Session&)   the seeds that these files hold
template <class T>
concept Executor = Composite<T> && requires(T& executor, ByteView input, Work limit) {
  { executor.run(input, limit) } -> std::same_as<Execution>;
  { executor.run_fresh(input) } -> std::same_as<Execution>;
};

// An executor for which many inputs at once are cheaper. It calls each(position, execution) in
// order, with the observers showing that run. `each` may call `run_fresh`, but not `run`.
template <class T>
concept BatchExecutor = Executor<T> && requires(T& executor, std::span<const Bytes> inputs,
                                                void (&each)(std::size_t, Execution)) {
  executor.run_batch(inputs, Work{}, each);
};

// Says whether a run is worth keeping. `judge` changes nothing. If the input is then kept, an
// optional `commit(run)` lets the feedback remember it. An oracle, which is a feedback in `Report`,
// may explain its verdict in one line with `std::string describe(run)`.
template <class T, class Run>
concept Feedback = requires(T& feedback, const Run& run) {
  { feedback.judge(run) } -> std::same_as<Interest>;
};

// Chooses the entry to work on. `add` is called for each new entry, and again with the same id when
// a transient entry is replaced. `next` sees the corpus as it is now. These are optional:
//
//   void observe(Coverage)            after every run that exits
//   void finish(Turn, bool more)      after a turn; `more` if a stage has work left on that entry
//
// The coverage holds the features of all domains. Each of the four may take `auto& context` as a
// further argument, to see shared data, entry data, the run and addresses (campaign_view.hpp).
template <class T, class View>
concept Scheduler = requires(T& scheduler, const EntryInfo& entry, Coverage coverage,
                             std::span<const EntryInfo> corpus, Random& random, View& view) {
  requires(requires { scheduler.add(entry, coverage); }) ||
              (requires { scheduler.add(entry, coverage, view); });
  requires(requires {
            { scheduler.next(corpus, random) } -> std::same_as<Turn>;
          }) || (requires {
            { scheduler.next(corpus, random, view) } -> std::same_as<Turn>;
          });
};

// Makes an input from nothing, for the stage Generate. If a campaign has no seeds, it makes those.
template <class T, class Input>
concept Generator = Named<T> && requires(T& generator, Random& random, std::size_t max_size) {
  { generator.generate(random, max_size) } -> std::convertible_to<Input>;
};

// Makes inputs from the current entry and has them evaluated; see context.hpp.
template <class T, class Context>
concept Stage = requires(T& stage, Context& context) { stage.run(context); };

// Changes an input a little. Returns false, leaving it alone, if it does not apply to this one.
template <class T, class Context>
concept Mutator =
    Named<T> && requires(T& mutator, typename Context::Input& input, Context& context) {
      { mutator.mutate(input, context) } -> std::same_as<bool>;
    };

// Shows the campaign to someone. `update` is called a few times a second, and at the end.
template <class T>
concept Monitor = requires(T& monitor, const Status& status, const std::string& line) {
  monitor.update(status);
  monitor.notice(line);
};

// Works beside the stages for the whole campaign, as a link to other machines does. It has no
// budget and no switch. Its `run(context)` is called before each turn, and `finish` after the last
// results are saved. While it `expects_inputs`, a fuzzer with nothing left to try waits for them.
template <class T>
concept CampaignService = Named<T> && requires(T& service) {
  { service.expects_inputs() } -> std::same_as<bool>;
  service.finish();
};

}  // namespace braid
