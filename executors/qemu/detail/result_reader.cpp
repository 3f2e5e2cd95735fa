#include <braid/executors/qemu/detail/result_reader.hpp>

#include <bit>

namespace braid::detail {
namespace {

// What a run costs beyond its own work: the restore, or a new worker.
constexpr Work work_per_run = 300;
constexpr Work work_per_fork = 50'000;

// A bool that holds anything but 0 or 1 must not be read as one.
bool checked(const bool& flag) { return *reinterpret_cast<const std::uint8_t*>(&flag) != 0; }

}  // namespace

Execution execution_of(const protocol::Job& job, const Emulator::Request& request) {
  const protocol::Ending ending = job.ending.load();
  const Outcome outcome = ending.outcome <= Outcome::stopped ? ending.outcome : Outcome::exit;
  if (outcome == Outcome::timeout && checked(ending.by_clock)) {
    // How much it got done depends on the machine, so it is charged for all the time it was given.
    const auto given = std::chrono::ceil<std::chrono::milliseconds>(request.patience);
    const Work charge = static_cast<Work>(given.count()) * work_per_millisecond;
    return {outcome, 0, std::min(charge, request.work_limit)};
  }
  constexpr Work most_work = Work{1} << 48;
  const Work overhead = job.irreversible.get().empty() ? work_per_run : work_per_fork;
  return {outcome, ending.code, std::min(job.work.load(), most_work) + overhead};
}

RunRecord ResultReader::read(const SharedChannel& channel, const protocol::Job& job,
                             const Emulator::Request& request) {
  input_touched_ = input_touched_ || checked(channel->control.input_touched);
  child_faulted_ = child_faulted_ || checked(channel->control.child_faulted);
  read_hits(channel, job);
  RunRecord run{execution_of(job, request), hits_, job.elapsed, {}, {}};
  if (const protocol::Watch& watch = request.watch; watch.any()) {
    read_comparisons(channel, watch);
    run.comparisons = comparisons_;
    run.calls = calls_;
    run.overflowed =
        channel->comparisons.claimed > watch.comparisons || channel->calls.claimed > watch.calls;
  }
  return run;
}

void ResultReader::read_hits(const SharedChannel& channel, const protocol::Job& job) {
  const std::uint32_t first = std::min(job.first_hit, protocol::max_hits);
  const auto hits =
      std::span(channel->hits).subspan(first, std::min(job.hit_count, protocol::max_hits - first));
  hits_.assign(hits.begin(), hits.end());
  // Without an early exit, so that it is vectorised.
  unsigned disorder = 0;
  for (std::size_t index = 1; index < hits_.size(); ++index) {
    const auto edge_at = [&](std::size_t at) {
      return std::bit_cast<std::uint32_t>(hits_[at]) << 8;
    };
    disorder |= static_cast<unsigned>(edge_at(index - 1) >= edge_at(index));
  }
  if (disorder != 0 ||
      (!hits_.empty() && (hits_.front().edge == 0 || hits_.back().edge >= protocol::max_edges))) {
    hits_.clear();
  }
}

void ResultReader::read_comparisons(const SharedChannel& channel, const protocol::Watch& watch) {
  const auto comparisons = channel->comparisons.filled(watch.comparisons);
  comparisons_.assign(comparisons.begin(), comparisons.end());
  for (Comparison& comparison : comparisons_) {
    if (!std::has_single_bit(comparison.width) || comparison.width > 8) comparison.width = 8;
    comparison.relation = std::min(comparison.relation, Relation::unsigned_order);
    comparison.holds = checked(comparison.holds);
  }

  const auto calls = channel->calls.filled(watch.calls);
  calls_.assign(calls.begin(), calls.end());
  for (CallOperands& call : calls_) {
    for (CallOperands::Operand* operand : {&call.left, &call.right}) {
      operand->size = std::min<std::uint8_t>(operand->size, CallOperands::capacity);
      operand->constant = checked(operand->constant);
    }
  }
}

}  // namespace braid::detail
