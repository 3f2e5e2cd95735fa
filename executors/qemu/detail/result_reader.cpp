#include <braid/executors/qemu/detail/result_reader.hpp>

namespace braid::detail {
namespace {

// What a run costs beyond its own work: the restore, or a new worker.
constexpr Work work_per_run = 300;
constexpr Work work_per_fork = 50'000;

// The charge for a run that exhausts its memory, whose real work depends on the machine. It is
// about what it takes to fill the default limit and to free it again.
constexpr Work work_per_exhaustion = 500 * work_per_millisecond;

}  // namespace

Execution execution_of(const protocol::Job& job, const Emulator::Request& request) {
  const protocol::Ending ending = job.ending.load();
  const Outcome outcome = ending.outcome <= Outcome::out_of_memory ? ending.outcome : Outcome::exit;
  if (outcome == Outcome::timeout && checked(ending.by_clock)) {
    // How much it got done depends on the machine, so it is charged for all the time it was given.
    const auto given = std::chrono::ceil<std::chrono::milliseconds>(request.patience);
    const Work charge = static_cast<Work>(given.count()) * work_per_millisecond;
    return {outcome, 0, std::min(charge, request.work_limit)};
  }
  if (outcome == Outcome::out_of_memory) return {outcome, 0, work_per_exhaustion};
  constexpr Work most_work = Work{1} << 48;
  const Work overhead = job.irreversible.get().empty() ? work_per_run : work_per_fork;
  return {.outcome = outcome,
          .code = ending.code,
          .work = std::min(job.work.load(), most_work) + overhead,
          .stall = job.stall <= Stall::deadlock ? job.stall : Stall::none};
}

RunRecord ResultReader::read(const SharedChannel& channel, const protocol::Job& job,
                             const Emulator::Request& request) {
  input_touched_ = input_touched_ || checked(channel->control.input_touched);
  const std::uint32_t first = std::min(job.first_hit, protocol::max_hits);
  const auto hits =
      std::span(channel->hits).subspan(first, std::min(job.hit_count, protocol::max_hits - first));
  RunRecord run{execution_of(job, request), records_.hits(hits, protocol::max_edges), job.elapsed};
  if (const protocol::Watch& watch = request.watch; watch.any()) {
    run.comparisons = records_.comparisons(channel->comparisons.filled(watch.comparisons));
    run.calls = records_.calls(channel->calls.filled(watch.calls));
    run.unlogged = std::min(job.unlogged_comparisons, protocol::max_unlogged_comparisons);
    run.overflowed = run.unlogged > 0 || channel->comparisons.claimed > watch.comparisons ||
                     channel->calls.claimed > watch.calls;
  }
  return run;
}

}  // namespace braid::detail
