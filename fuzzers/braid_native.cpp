#include <braid/fuzzers/braid_native.hpp>

#include <memory>

#include <fmt/core.h>

#include <braid/executors/fork_server/afl_program.hpp>
#include <braid/executors/fork_server/fork_server_executor.hpp>
#include <braid/fuzzers/prelude.hpp>

namespace braid::detail {

Dialect emulator_dialect() {
  const auto insisted = std::make_shared<bool>(false);
  Dialect dialect = afl_dialect([insisted] { *insisted = true; });
  dialect.check = [insisted, check = std::move(dialect.check)](Settings& settings) {
    const bool has_choice = has_fork_server(settings.target);
    if (has_choice && !*insisted && !settings.target.check_heap) throw TargetHasForkServer{};
    check(settings);
    if (!has_choice && *insisted) {
      fmt::print(stderr, "-Q is ignored: a target without a fork server always runs under QEMU\n");
    }
    return true;
  };
  return dialect;
}

int fuzz_through_fork_server(int argc, const char* const* argv) {
  // First, because it explains why a flag of one of those stages is refused.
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

}  // namespace braid::detail
