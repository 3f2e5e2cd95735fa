#include <braid/executors/in_process/detail/in_process_driver.hpp>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/executors/detail/checked_records.hpp>
#include <braid/executors/in_process/detail/code_map.hpp>
#include <braid/executors/in_process/detail/harness_process.hpp>
#include <braid/executors/in_process/detail/sanitizers.hpp>
#include <braid/executors/in_process/detail/supervisor.hpp>

namespace braid::detail {
namespace {

using harness::Channel;
using harness::HarnessProcess;

constexpr int max_attempts = 3;

NativePlan plan_own_copy(NativeSetup& setup) {
  setup.inherit_environment();
  setup.tune_sanitizers(harness::leak_options(setup.plan.environment));
  setup.plan.program = "/proc/self/exe";
  setup.plan.arguments = harness::own_arguments();
  return setup.plan;
}

template <class Record, std::size_t Capacity>
std::span<const Record> filled(const harness::Log<Record, Capacity>& log, std::uint32_t limit) {
  return std::span(log.records).first(std::min(log.claimed.load(), limit));
}

}  // namespace

struct InProcessDriver::Running {
  Running(const Session& session, const ExecutorOptions& options, HarnessProcess::Options wanted)
      : setup(session, options),
        harness(setup, plan_own_copy(setup), wanted),
        check_leaks(wanted.check_leaks) {}

  void start() {
    std::optional<StartFailure> failure = harness.start();
    if (!failure) return;
    if (failure->status) failure->error_output = error_output_for({});
    throw UsageError(fmt::format(
        "the harness {} before its first input; check its constructors and LLVMFuzzerInitialize{}",
        how_it_ended(*failure), quote_error_output(failure->error_output)));
  }

  [[nodiscard]] std::string error_output_for(ByteView input) const {
    HarnessProcess aside(setup, setup.diagnostic_plan(), {.check_leaks = check_leaks});
    if (!aside.start()) aside.run({&input, 1}, unlimited_work, {});
    return aside.error_output();
  }

  NativeSetup setup;
  HarnessProcess harness;
  bool check_leaks;
  ComparisonRequests requests;  // The last.
  CheckedRecords records;
  std::optional<Bytes> first_input;
};

InProcessDriver::InProcessDriver() { harness::serve_if_asked(); }
InProcessDriver::InProcessDriver(InProcessDriver&&) noexcept = default;
InProcessDriver& InProcessDriver::operator=(InProcessDriver&&) noexcept = default;
InProcessDriver::~InProcessDriver() = default;

void InProcessDriver::declare(Declarations& declarations) {
  options_.declare(declarations);
  declarations.option({"--ignore-leaks", "", "Do not ask LeakSanitizer for leaks"}, ignore_leaks_);
  declarations.counter("lost_workers", lost_workers_);
  declarations.counter("restarts", restarts_);
}

void InProcessDriver::start(const Session& session, bool timed) {
  const bool check_leaks = !ignore_leaks_ && harness::has_leak_sanitizer();
  running_ =
      std::make_unique<Running>(session, options_, HarnessProcess::Options{timed, check_leaks});
  running_->start();
  if (check_leaks && !running_->harness.channel().check_leaks) {
    session.notice(
        "warning: leaks are not reported, because LeakSanitizer fails before the first input; run "
        "the harness on one file to see why");
  }
}

void InProcessDriver::verify() const {
  // If every seed has crashed, that is the thing to tell the user.
  if (running_->harness.channel().counters > 0 || lost_workers_ > 0) return;
  throw UsageError(
      "the harness has no coverage; compile it with clang's -fsanitize=fuzzer-no-link, or GCC's "
      "-fsanitize-coverage=trace-pc,trace-cmp");
}

std::size_t InProcessDriver::run(std::span<const ByteView> inputs, Work limit,
                                 ComparisonRequests requests) {
  Running& running = *running_;
  if (!running.first_input) running.first_input.emplace(inputs[0].begin(), inputs[0].end());
  requests.comparisons = std::min(requests.comparisons, LogComparisons::largest_limit);
  requests.calls = std::min(requests.calls, LogCalls::largest_limit);
  running.requests = requests;
  for (int attempt = 1;; ++attempt) {
    if (const std::size_t count = running.harness.run(inputs, limit, requests)) return count;
    if (attempt == max_attempts) {
      throw std::runtime_error(
          "the process that watches the harness keeps dying or hanging; if something else is "
          "killing it, stop that, and run the same command to resume");
    }
    ++restarts_;
    running.setup.session.notice("the harness's process died or hung, and has been started again");
    running.start();
  }
}

RunRecord InProcessDriver::read(std::size_t position) {
  Running& running = *running_;
  const Channel& channel = running.harness.channel();
  const harness::Job& job = channel.jobs[position];
  const std::uint32_t end = std::min(job.hits_end, max_counters);
  const std::uint32_t begin = std::min(channel.hits_begin(position), end);
  RunRecord run{
      running.harness.execution(position),
      running.records.hits(std::span(channel.hits).subspan(begin, end - begin), max_counters),
      job.elapsed};
  lost_workers_ += run.execution.outcome != Outcome::exit ? 1 : 0;

  const ComparisonRequests& requests = running.requests;
  if (requests.comparisons > 0) {
    run.comparisons =
        running.records.comparisons(filled(channel.comparisons, requests.comparisons));
    run.overflowed = channel.comparisons.claimed > requests.comparisons;
  }
  if (requests.calls > 0) {
    run.calls = running.records.calls(filled(channel.calls, requests.calls));
    run.overflowed = run.overflowed || channel.calls.claimed > requests.calls;
  }
  return run;
}

Execution InProcessDriver::run_fresh(ByteView input) {
  if (const auto execution = running_->harness.run_fresh(input)) return *execution;
  // Starting the usual process again would overwrite results that are still to be read.
  HarnessProcess aside(running_->setup, running_->setup.plan,
                       {.check_leaks = running_->check_leaks});
  // If it cannot be tried again, the input does not count as repeating, and is kept as flaky.
  return aside.start() ? Execution{} : aside.run_fresh(input).value_or(Execution{});
}

std::vector<std::string> InProcessDriver::code_files() { return harness::loaded_files(); }

std::string InProcessDriver::target_said() const {
  const std::optional<Bytes>& input = running_->first_input;
  return input ? quote_error_output(running_->error_output_for(*input)) : "";
}

void InProcessDriver::report(Status& status) const {
  status.known_edges = running_->harness.channel().counters;
  status.facts.emplace_back("executor", "in process");
}

}  // namespace braid::detail
