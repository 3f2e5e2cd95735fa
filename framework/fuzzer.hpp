// A fuzzer is a value made of parts; `run` makes it a program.
//
//   int main(int argc, char** argv) {
//     return run(argc, argv, Fuzzer{QemuExecutor{EdgeObserver{}},
//                                   Keep{NewEdges{}},
//                                   Report{Crashed{} && NewEdges{}},
//                                   QueueScheduler{},
//                                   Stages{HavocStage{havoc_mutators()}}});
//   }
#pragma once

#include <braid/framework/command_line/command_line.hpp>
#include <braid/framework/concepts.hpp>
#include <braid/framework/console.hpp>
#include <braid/framework/input.hpp>
#include <braid/framework/loop/engine.hpp>
#include <braid/framework/loop/wiring.hpp>
#include <braid/framework/roles.hpp>
#include <braid/framework/schedulers/schedulers.hpp>

namespace braid {

// The parts are an Executor, Keep, Report, a Scheduler, Stages, a Monitor and CampaignServices.
// `run` checks their types, because it can say more clearly than a constraint what is wrong.
template <class E, class K, class R, class S, class StageList, class M = Console,
          class V = DefaultServices>
struct Fuzzer {
  static_assert(
      requires { sizeof(V); },
      "Include <braid/fuzzers/default_services.hpp> for --cluster, or end the fuzzer's "
      "parts with Console{}, NoServices{}.");

  Fuzzer(E executor_part, K keep_part, R report_part, S scheduler_part, StageList stage_parts,
         M monitor_part = {}, V service_parts = {})
      : executor(std::move(executor_part)),
        keep(std::move(keep_part)),
        report(std::move(report_part)),
        scheduler(std::move(scheduler_part)),
        stages(std::move(stage_parts)),
        monitor(std::move(monitor_part)),
        services(std::move(service_parts)) {}

  using SchedulerList =
      std::conditional_t<framework::loop::ListOf<S, Role::scheduler>, S, Schedulers<S>>;

  template <template <class> class Member>
  using Declared = framework::loop::Declared<Member, E, K, R, S, StageList, M>;

  E executor;
  K keep;
  R report;
  SchedulerList scheduler;
  StageList stages;
  M monitor;
  V services;
};

// Reads the command line, runs the campaign, and returns the exit status: 0 when it was stopped, 2
// for bad usage or an unusable target, 1 for a later failure.
template <class Input = Bytes, class... Ts>
int run(int argc, const char* const* argv, Fuzzer<Ts...> fuzzer, Dialect dialect = {}) {
  dialect.holds_target = requires { requires decltype(fuzzer.executor)::holds_target; };
  const std::string name = dialect.name.empty() ? program_name(argc, argv) : dialect.name;
  return exit_status_of(name, [&] {
    framework::loop::Campaign campaign(name);
    framework::loop::Engine<Input, Fuzzer<Ts...>> engine(fuzzer, campaign);
    if (campaign.config.read(argc, argv, dialect)) engine.fuzz();
  });
}

// For a fuzzer whose parts do not fit together: calling it is the error that says why.
template <class Input = Bytes, class... Ts>
  requires(!std::is_void_v<framework::loop::WiringError<Input, Fuzzer<Ts...>>>)
framework::loop::WiringError<Input, Fuzzer<Ts...>> run(
    int /*argc*/, const char* const* /*argv*/, Fuzzer<Ts...> /*fuzzer*/,
    Dialect /*dialect*/ = {}) {  // NOLINT(*-value-param)
  return {};
}

}  // namespace braid
