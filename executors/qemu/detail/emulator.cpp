#include <braid/executors/qemu/detail/emulator.hpp>

#include <utility>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/process/processes.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/detail/checked_records.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;
using protocol::Clock;

constexpr std::size_t batch_bytes = 4 << 20;
constexpr int max_attempts = 3;

// The exit status given to a run that has overwritten its own result.
constexpr int lost_status = 255;

// How often a wait checks for Ctrl-C and for a dead emulator.
constexpr timespec start_poll{0, 5'000'000};
constexpr timespec run_poll{0, 50'000'000};

// The emulator's supervisor enforces the time limit. If it is this late, it has failed itself.
constexpr auto supervisor_grace = 3s;

[[noreturn]] void give_up() {
  throw std::runtime_error(
      "the emulator keeps dying or hanging; if something else is killing it, stop that, and "
      "run the same command to resume");
}

}  // namespace

Emulator::Emulator(const Setup& setup)
    : setup_(setup), channel_(setup.largest_input + batch_bytes) {}

// An earlier start-up may have left files.
void Emulator::launch() {
  process_.reset();
  setup_.scratch->clear();
  channel_->config = config_;
  channel_->config.snapshot_early = snapshot_early_;
  std::ranges::copy(setup_.module_filters, channel_->module_filters.items.begin());
  channel_->module_filters.claimed = static_cast<std::uint32_t>(setup_.module_filters.size());
  channel_->translations.claimed = channel_->transcript.text.claimed = 0;
  std::memset(static_cast<void*>(&channel_->control), 0, sizeof channel_->control);
  channel_->control.seal = channel_->edge_table.seal = protocol::intact;
  end_job_ = 0;
  process_.emplace(setup_.plan, channel_.id());
}

std::optional<StartFailure> Emulator::start() {
  launch();
  auto deadline = Clock::now() + setup_.start_limit;
  while (channel_->control.ready == 0) {
    // The status is read first, because an emulator exits once it has asked for another start.
    const std::optional<int> status = process_->status();
    if (turns_to_early_snapshot()) {
      launch();
      deadline = Clock::now() + setup_.start_limit;
      continue;
    }
    if (setup_.should_stop()) throw Stopped{};
    check_for_failure();
    check_start_up_memory();
    const bool has_given_up =
        channel_->control.sockets.verdict > protocol::SocketReport::Verdict::chosen;
    if (status || has_given_up || Clock::now() > deadline) {
      return StartFailure{status, process_->error_output() + error_output(),
                          split(channel_->control.library_folders.get(), "\n")};
    }
    channel_->control.ready.wait(0, &start_poll);
  }
  backup_.update(channel_);
  return std::nullopt;
}

void Emulator::forget_start() {
  process_.reset();
  snapshot_early_ = false;
}

bool Emulator::turns_to_early_snapshot() {
  return checked(channel_->control.wants_early_snapshot) && !std::exchange(snapshot_early_, true);
}

std::size_t Emulator::run(std::span<const ByteView> inputs, const Request& request) {
  if (std::exchange(stop_due_, false)) throw Stopped{};
  batch_error_output_.reset();
  const std::size_t count = run_jobs(suspects_ > 0 ? inputs.first(1) : inputs, request);
  suspects_ -= std::min(suspects_, count);
  holds_batch_ = true;
  return count;
}

const protocol::Job& Emulator::run_fresh(ByteView input, const Request& request) {
  batch_error_output_ = error_output();
  run_jobs({&input, 1}, request);
  return channel_->jobs[protocol::fresh_slot];
}

std::size_t Emulator::run_jobs(std::span<const ByteView> inputs, const Request& request) {
  for (int deaths = 0; deaths < max_attempts;) {
    check_for_failure();
    if (!process_) restart(false);
    const std::uint32_t first = end_job_;
    const std::size_t count = submit(inputs, request);
    const Answer answer = await_jobs(first, request);
    if (backup_.finds_damage(channel_)) {
      restart(true);
      if (count == 1) {
        channel_->jobs[request.fresh ? protocol::fresh_slot : first % protocol::max_jobs].end(
            Outcome::exit, lost_status);
        return count;
      }
      suspects_ = count;
      inputs = inputs.first(1);
      continue;
    }
    if (turns_to_early_snapshot()) {
      if (start()) give_up();
      continue;
    }

    // The results are handed over first, since a new start may fail.
    if (answer == Answer::none) process_.reset();
    if (const std::size_t finished = count_results(first, answer); finished > 0) {
      backup_.update(channel_);
      stop_due_ = stop_due_ || (answer == Answer::cancelled && finished < count);
      return finished;
    }
    if (answer == Answer::cancelled) throw Stopped{};
    ++deaths;
  }
  check_for_failure();
  give_up();
}

std::size_t Emulator::count_results(std::uint32_t first, Answer answer) const {
  const std::uint32_t submitted = end_job_ - first;
  const std::uint32_t completed = std::min(channel_->control.completed - first, submitted);
  std::uint32_t count = answer == Answer::all ? submitted : 0;
  while (count < completed && checked(channel_->job(first + count).ending.load().known)) ++count;
  // One is held back, so that there is a next call to report a failure.
  return channel_->control.failure.get().empty() ? count : std::min(count, submitted - 1);
}

void Emulator::restart(bool overwritten) {
  ++restarts_;
  was_overwritten_ = overwritten;
  process_.reset();
  if (overwritten) {
    backup_.restore(channel_);
    holds_batch_ = false;
  }
  if (start()) give_up();
}

std::size_t Emulator::submit(std::span<const ByteView> inputs, const Request& request) {
  const std::uint32_t first = end_job_;
  if (!request.fresh) first_job_ = first;
  channel_->control.fresh = request.fresh;
  channel_->control.idle_is_exit = request.idle_is_exit;
  channel_->control.passed_heap_errors = request.passed_heap_errors;
  std::size_t used = 0;
  for (const ByteView input :
       inputs.first(std::min<std::size_t>(inputs.size(), protocol::max_jobs))) {
    if (used + input.size() > channel_.input_capacity()) break;
    protocol::Job& job = channel_->job(end_job_++);
    job.input_offset = static_cast<std::uint32_t>(used);
    job.input_size = static_cast<std::uint32_t>(input.size());
    job.work_limit = request.work_limit;
    job.time_limit = request.time_limit;
    job.idle_limit = request.idle_limit;
    job.patience = request.patience;
    job.watch = request.watch;
    job.cancelled.store(false, std::memory_order_relaxed);
    job.clear_result();
    std::ranges::copy(input, channel_->inputs() + used);
    used += input.size();
  }
  if (end_job_ == first) throw std::length_error("an input is larger than --max-len");
  if (!request.fresh) {
    channel_->comparisons.claimed.store(0, std::memory_order_relaxed);
    channel_->calls.claimed.store(0, std::memory_order_relaxed);
  }
  if (request.watch.trace) channel_->trace.clear();
  channel_->control.hits_used = 0;
  channel_->control.submitted.store(end_job_);
  channel_->control.submitted.wake();
  return end_job_ - first;
}

// Counts polls rather than time, so that suspending the fuzzer is not taken for a hang.
Emulator::Answer Emulator::await_jobs(std::uint32_t first, const Request& request) {
  const auto limit = request.watch.stretch(request.time_limit);
  const auto polls_allowed =
      (limit + supervisor_grace) / std::chrono::nanoseconds(run_poll.tv_nsec);
  Answer answer = Answer::all;
  protocol::Signal& completed = channel_->control.completed;
  std::uint32_t seen = completed.load();
  for (std::int64_t polls = 0; seen != end_job_; ++polls) {
    completed.wait(seen, &run_poll);
    if (const std::uint32_t now = completed.load(); now != seen) {
      seen = now;
      polls = 0;
    }
    if (seen == end_job_) break;
    if (answer == Answer::all && setup_.should_stop()) {
      answer = Answer::cancelled;
      for (std::uint32_t job = first; job != end_job_; ++job) channel_->job(job).cancelled = true;
    }
    if (polls > polls_allowed || process_->status() || backup_.finds_damage(channel_)) {
      return Answer::none;
    }
    if (request.meanwhile && answer == Answer::all) request.meanwhile(channel_->trace);
  }
  return answer;
}

void Emulator::check_for_failure() const {
  const std::string_view failure = channel_->control.failure.get();
  if (!failure.empty()) throw std::runtime_error("the emulator failed: " + printable(failure));
}

void Emulator::check_start_up_memory() const {
  const std::uint64_t limit = config_.containment.quota.start_up_memory();
  if (!config_.containment.on) return;
  const protocol::ProcessTable& table = channel_->processes;
  std::uint64_t used = usage_of(process_->pid()).resident;
  for (std::size_t slot = 1; slot < std::min(table.common.slots_used, protocol::max_processes);
       ++slot) {
    if (table.records[slot].alive()) used += memory_share_of(table.hosts[slot].id);
  }
  if (used <= limit) return;
  throw UsageError(
      fmt::format("the target took over {} MiB before it read its input; raise --memory above a "
                  "quarter of what it needs",
                  with_commas(limit >> 20)));
}

std::string Emulator::error_output() const {
  if (batch_error_output_) return *batch_error_output_;
  return channel_->control.error_output.start();
}

}  // namespace braid::detail
