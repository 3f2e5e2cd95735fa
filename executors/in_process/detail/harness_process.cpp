#include <braid/executors/in_process/detail/harness_process.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/error.hpp>

namespace braid::detail::harness {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t batch_bytes = 4 << 20;

// How often a wait checks for Ctrl-C and for a dead supervisor.
constexpr timespec poll_period{0, 50'000'000};

// After a request to stop, this leaves time to notice a worker that has just died.
constexpr std::chrono::milliseconds grace_after_stop = 100ms;

// The harness may have written anything to the job.
Execution checked(const Job& job, const RunLimits& limits, Work limit) {
  constexpr Work work_per_run = 20;
  constexpr Work most_work = Work{1} << 48;
  const Execution given = job.execution;
  if (given.outcome == Outcome::timeout) return limits.timeout(limit);
  Execution execution{Outcome::exit, given.code,
                      work_per_run + std::min(std::max(given.work, job.waited), most_work)};
  if (given.outcome == Outcome::out_of_memory) return {given.outcome, 0, execution.work};
  if (given.outcome != Outcome::crash) return execution;
  execution.outcome = Outcome::crash;
  if (given.kind <= FindingKind::exit_status) execution.kind = given.kind;
  execution.status = given.status;
  execution.in_child = given.in_child;
  return execution;
}

}  // namespace

HarnessProcess::HarnessProcess(const NativeSetup& setup, NativePlan plan, Options options)
    : setup_(setup),
      plan_(std::move(plan)),
      options_(options),
      input_capacity_(setup.target.max_len + batch_bytes),
      segment_(sizeof(Channel) + input_capacity_) {
  plan_.environment.put(fmt::format("{}={}", supervisor_variable, segment_.id()));
}

// Lets the supervisor end the worker's children, and reap it.
HarnessProcess::~HarnessProcess() {
  if (!process_ || !channel().ready) return;
  channel().closing = true;
  channel().baton.pass_to(Side::worker);
  process_->wait_for();
}

// The first worker shows that it is ready by handing back an empty batch.
std::optional<StartFailure> HarnessProcess::start() {
  process_.reset();
  Channel& shared = channel();
  shared.run = shared.done = shared.submitted = 0;
  shared.ready = shared.closing = shared.dying = false;
  shared.check_leaks = options_.check_leaks;
  finished_ = 0;
  shared.baton.pass_to(Side::worker);
  process_.emplace(plan_);
  return await_baton() ? std::nullopt : std::optional(process_->failure());
}

std::size_t HarnessProcess::run(std::span<const ByteView> inputs, Work limit,
                                const ComparisonRequests& requests) {
  Channel& shared = channel();
  if (!shared.baton.is_with(Side::fuzzer)) return 0;
  std::uint32_t count = 0;
  std::uint32_t used = 0;
  for (const ByteView input : inputs) {
    if (count == Channel::max_batch || input.size() > input_capacity_ - used) break;
    shared.jobs[count++] = {used, static_cast<std::uint32_t>(input.size())};
    std::ranges::copy(input, shared.inputs() + used);
    used += static_cast<std::uint32_t>(input.size());
  }
  if (count == 0) throw std::length_error("an input is larger than --max-len");

  shared.limits = setup_.limits().within(limit);
  shared.work_limit = limit_ = limit;
  shared.requests = requests;
  finished_ = submit(0, count) ? std::min(shared.done.load(), count) : 0;
  return finished_;
}

std::optional<Execution> HarnessProcess::run_fresh(ByteView input) {
  Channel& shared = channel();
  if (!shared.baton.is_with(Side::fuzzer)) return std::nullopt;
  if (input.size() > input_capacity_) throw std::length_error("an input is larger than --max-len");
  std::ranges::copy(input, shared.inputs());
  Job& job = shared.jobs[finished_];
  job = {.input_size = static_cast<std::uint32_t>(input.size()), .wants_fresh_worker = true};
  RunLimits limits = setup_.limits();
  limits.time = std::chrono::milliseconds(setup_.target.ample_time_ms());
  shared.limits = limits;
  shared.work_limit = unlimited_work;
  shared.requests = {};
  if (!submit(finished_, finished_ + 1) || shared.done <= finished_) {
    return std::nullopt;
  }
  return checked(job, limits, unlimited_work);
}

bool HarnessProcess::submit(std::uint32_t first, std::uint32_t end) {
  Channel& shared = channel();
  shared.always_fork = setup_.always_fork;
  shared.timed = options_.timed;
  shared.submitted = end;
  shared.dying.store(false, std::memory_order_relaxed);
  shared.done.store(first, std::memory_order_relaxed);
  shared.baton.pass_to(Side::worker);
  return await_baton();
}

Execution HarnessProcess::execution(std::size_t position) const {
  return checked(channel().jobs[position], setup_.limits().within(limit_), limit_);
}

// Counts polls rather than time, so that suspending the fuzzer is not taken for a hang.
bool HarnessProcess::await_baton() const {
  std::chrono::milliseconds grace = grace_after_stop;
  constexpr auto period = std::chrono::milliseconds(poll_period.tv_nsec / 1'000'000);
  Channel& shared = channel();
  std::uint32_t done = 0;
  for (std::int64_t polls = 0; !shared.baton.await(Side::fuzzer, &poll_period); ++polls) {
    // A run that ends badly ends its batch, so one that is given up holds no finding.
    if (setup_.session.should_stop() && !shared.dying) grace -= period;
    if (grace < 0ms) throw Stopped{};
    if (shared.done > done && done < Channel::max_jobs) {
      done = shared.done;
      polls = 0;
    }
    if (process_->status() || polls * period > setup_.start_limit()) return false;
  }
  return true;
}

}  // namespace braid::detail::harness
