#include <braid/stages/concolic/solver_budget.hpp>

namespace braid::concolic {
namespace {

// Rough rates, from profiles of the benchmark programs.
constexpr std::uint64_t evaluations_per_unit = 10;
constexpr Work per_call = work_per_millisecond / 50;
constexpr Work per_z3_call = 2 * work_per_millisecond;
constexpr Work per_z3_context = 5 * work_per_millisecond;

}  // namespace

void SolverBudget::charge(std::span<const solvers::PartCounters> counters, bool for_address) {
  std::uint64_t evaluations = 0;
  std::uint64_t z3_resources = 0;
  for (const solvers::PartCounters& part : counters) {
    (part.name == "z3" ? z3_resources : evaluations) += part.work;
  }

  Work cost = per_call + (evaluations - evaluations_) / evaluations_per_unit;
  if (z3_resources > z3_resources_) {
    const Work z3 = static_cast<Work>(static_cast<double>(z3_resources - z3_resources_) / z3_rate) +
                    per_z3_call + (z3_resources_ == 0 ? per_z3_context : 0);
    spent_on_z3_ += z3;
    cost += z3;
  }
  evaluations_ = evaluations;
  z3_resources_ = z3_resources;
  spent_ += cost;
  if (for_address) spent_on_addresses_ += cost;
}

bool SolverBudget::exhausted(bool for_address) const {
  if (should_stop_()) return true;
  if (deadline_) return Clock::now() >= *deadline_;
  return spent_ >= limit_ || (for_address && spent_on_addresses_ >= limit_ / 4);
}

}  // namespace braid::concolic
