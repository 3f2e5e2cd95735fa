// The solver stage starts on a trace's queries while the trace is still being made.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/schedulers/once_each_scheduler.hpp>
#include <braid/stages/concolic_tracer.hpp>
#include <braid/stages/solver.hpp>

#include "support/model_campaign.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

// The real executor shows a trace in progress only if the trace outlasts a poll, which depends on
// the machine's speed. This one always shows it once more, just before the run returns.
struct ShowsEveryTrace : QemuExecutor<EdgeObserver, TraceObserver> {
  ShowsEveryTrace() : QemuExecutor({}, {}) {}

  Execution run(ByteView input, Work limit) { return QemuExecutor::run(input, limit); }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): parts are found by name.
  Execution run(ByteView input, Work limit, const TraceSymbolically& request) {
    const Execution execution = QemuExecutor::run(input, limit, request);
    request.meanwhile(parts.get<TraceObserver>().pools());
    return execution;
  }
};

TEST_CASE_FIXTURE(ModelCampaign, "solving starts during a trace, and that changes no result") {
  const std::string zeros = dir.write("zeros", std::string(64, '\0'));
  const auto campaign = [&](const Words& flags) {
    std::filesystem::remove_all(dir / "out");
    REQUIRE(fuzz_parts(flags + Words{"-i", zeros, "--until-crash", "--execs", "1000", "--"} +
                           challenge("magic32").command,
                       ShowsEveryTrace{}, Keep{NewEdges{}}, Report{Crashed{}}, OnceEachScheduler{},
                       Stages{ConcolicTracer{}, SolverStage{}}) == 0);
    REQUIRE(saved("crashes").size() == 1);
    return saved("queue") + saved("crashes");
  };
  const auto solved_during_traces = [&] {
    return nlohmann::json::parse(stats())["parts"]["solver"]["during_traces"].get<int>();
  };
  const Words overlapped = campaign({});
  CHECK(solved_during_traces() > 0);
  CHECK(campaign({"--disable", "overlap"}) == overlapped);
  CHECK(solved_during_traces() == 0);
}

}  // namespace
}  // namespace braid::test
