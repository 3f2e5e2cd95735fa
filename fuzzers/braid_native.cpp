#include <fmt/core.h>

#include <braid/executors/fork_server/fork_server_executor.hpp>
#include <braid/fuzzers/braid.hpp>
#include <braid/fuzzers/default_schedulers.hpp>
#include <braid/fuzzers/prelude.hpp>

namespace braid {
namespace {

// Stages that are of use only with a CmpLog build.
template <class... Members>
struct WithCmpLog : Stages<Members...> {
  explicit WithCmpLog(Members... stages) : Stages<Members...>(std::move(stages)...) {}

  static bool applies(const Settings& settings) { return !settings.cmplog.empty(); }
};

}  // namespace

int braid_fuzz_natively(int argc, const char* const* argv) {
  // This comes first, because it explains why a flag of a missing stage is refused.
  fmt::print(stderr,
             "the target is built for AFL++, so it runs natively, without the stages that solve "
             "comparisons; -Q has those, and -c a few\n");
  // clang-format off
  return run(argc, argv, Fuzzer{
      ForkServerExecutor{EdgeObserver{}, CmpObserver{}},
      Keep{NewEdges{}},
      Report{(Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{})},
      default_schedulers(),
      Stages{Sync{}, Calibrate{}, Trim{},
             ByYield{WithCmpLog{InputToState{PatchIntegers{}, PatchCalls{}, HarvestTokens{}}},
                     HavocStage{havoc_mutators()}, GrammarStage{}, CustomMutatorStage{}}}},
      afl_dialect());
  // clang-format on
}

}  // namespace braid
