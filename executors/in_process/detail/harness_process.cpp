#include <braid/executors/in_process/detail/harness_process.hpp>

#include <algorithm>

#include <fmt/core.h>

#include <braid/framework/error.hpp>

namespace braid::detail::harness {
namespace {

constexpr std::size_t batch_bytes = 4 << 20;

// How often a wait looks up, for Ctrl-C and for a dead supervisor.
constexpr timespec poll_period{0, 50'000'000};

}  // namespace

HarnessProcess::HarnessProcess(const NativeSetup& setup, NativePlan plan, bool timed)
    : setup_(setup),
      plan_(std::move(plan)),
      timed_(timed),
      input_capacity_(setup.target.max_len + batch_bytes),
      segment_(sizeof(Channel) + input_capacity_) {
  plan_.environment.put(fmt::format("{}={}", supervisor_variable, segment_.id()));
}

// Lets the supervisor end the worker's children, and reap it.
HarnessProcess::~HarnessProcess() {
  if (!process_ || !channel().ready) return;
  channel().closing = true;
  channel().baton.pass_to(Side::worker);
  process_->await_end();
}

// The first worker shows that it is ready by handing back an empty batch.
std::optional<StartFailure> HarnessProcess::start() {
  process_.reset();
  Channel& shared = channel();
  shared.run = shared.done = shared.submitted = 0;
  shared.ready = shared.closing = false;
  shared.baton.pass_to(Side::worker);
  process_.emplace(plan_);
  return await_baton() ? std::nullopt : std::optional(process_->failure());
}

std::size_t HarnessProcess::run(std::span<const ByteView> inputs, Work limit,
                                const ComparisonRequests& requests) {
  Channel& shared = channel();
  std::uint32_t count = 0;
  std::uint32_t used = 0;
  for (const ByteView input : inputs) {
    if (count == Channel::max_jobs || input.size() > input_capacity_ - used) break;
    shared.jobs[count++] = {used, static_cast<std::uint32_t>(input.size())};
    std::ranges::copy(input, shared.inputs() + used);
    used += static_cast<std::uint32_t>(input.size());
  }
  if (count == 0) throw std::length_error("an input is larger than --max-len");

  shared.always_fork = setup_.always_fork;
  shared.timed = timed_;
  shared.limits = setup_.limits.within(limit);
  shared.work_limit = limit_ = limit;
  shared.requests = requests;
  shared.submitted = count;
  shared.done.store(0, std::memory_order_relaxed);
  shared.baton.pass_to(Side::worker);
  return await_baton() ? std::min(shared.done.load(), count) : 0;
}

Execution HarnessProcess::execution(std::size_t position) const {
  constexpr Work work_per_run = 20;
  constexpr Work most_work = Work{1} << 48;
  const Job& job = channel().jobs[position];
  const auto [outcome, code, work] =
      std::tuple(job.execution.outcome, job.execution.code, job.execution.work);
  if (outcome == Outcome::timeout) return setup_.limits.within(limit_).timeout(limit_);
  return {outcome == Outcome::crash ? outcome : Outcome::exit, code,
          work_per_run + std::min(std::max(work, job.waited), most_work)};
}

// Counts polls rather than time, so that suspending the fuzzer is not taken for a hang.
bool HarnessProcess::await_baton() const {
  Channel& shared = channel();
  std::uint32_t done = 0;
  for (std::int64_t polls = 0; !shared.baton.await(Side::fuzzer, &poll_period); ++polls) {
    if (setup_.session.should_stop()) throw Stopped{};
    if (shared.done > done && done < Channel::max_jobs) {
      done = shared.done;
      polls = 0;
    }
    const auto waited = polls * std::chrono::nanoseconds(poll_period.tv_nsec);
    if (process_->status() || waited > setup_.start_limit()) return false;
  }
  return true;
}

}  // namespace braid::detail::harness
