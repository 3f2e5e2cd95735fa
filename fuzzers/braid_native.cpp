#include <fmt/core.h>

#include <braid/executors/fork_server/fork_server_executor.hpp>
#include <braid/fuzzers/braid.hpp>
#include <braid/fuzzers/prelude.hpp>

namespace braid {

int braid_fuzz_natively(int argc, const char* const* argv) {
  // This comes first, because it explains why a flag of a missing stage is refused.
  fmt::print(stderr,
             "the target is built for AFL++, so it runs natively, without the stages that solve "
             "comparisons; -Q has those\n");
  // clang-format off
  return run(argc, argv, Fuzzer{
      ForkServerExecutor{EdgeObserver{}},
      Keep{NewEdges{}},
      Report{(Crashed{} && NewEdges{}) || (TimedOut{} && NewEdges{})},
      PowerScheduler{},
      Stages{Sync{}, Calibrate{}, Trim{}, HavocStage{havoc_mutators()}}},
      afl_dialect());
  // clang-format on
}

}  // namespace braid
