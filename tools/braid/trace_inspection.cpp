#include "trace_inspection.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/text.hpp>
#include <braid/solvers/expr/smtlib_writer.hpp>
#include <braid/stages/concolic/solver_budget.hpp>

namespace braid {
namespace {

using trace::QueryKind;

double seconds_for(const auto& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

// One execution of a branch, identified so that it can be found in another run on the same path.
struct Occurrence {
  TracedQuery query;
  std::uint32_t earlier = 0;

  [[nodiscard]] bool is_same_branch(const TracedQuery& other) const {
    return other.kind == query.kind && other.site == query.site && other.context == query.context;
  }

  static Occurrence of(const trace::Pools& pools, std::uint32_t index) {
    Occurrence found{read_query(pools, index)};
    while (index-- > 0) found.earlier += found.is_same_branch(read_query(pools, index)) ? 1U : 0U;
    return found;
  }

  [[nodiscard]] bool is_flipped_in(const trace::Pools& pools) const {
    std::uint32_t met = 0;
    for (std::uint32_t index = 0; index < count_queries(pools); ++index) {
      const TracedQuery other = read_query(pools, index);
      if (is_same_branch(other) && met++ == earlier) return other.value != query.value;
    }
    return false;
  }
};

}  // namespace

void TraceInspection::trace(Bytes input, std::uint64_t rounds) {
  input_ = std::move(input);
  for (std::uint64_t round = 0; round < rounds; ++round) {
    run_seconds_.push_back(seconds_for([&] { executor_.run(input_, unlimited_work); }));
  }
  for (std::uint64_t round = 0; round < rounds; ++round) {
    trace_seconds_.push_back(
        seconds_for([&] { executor_.run(input_, unlimited_work, TraceSymbolically{}); }));
  }
  ++report_.inputs;
  report_.cut_short += executor_.parts.get<TraceObserver>().ending().outcome != Outcome::exit;
  report_.queries += count_queries(pools());
  report_.expressions += count_records(pools()) + count_vectors(pools());
  report_.operations += pools().counts.operations;
  report_.backed_off += pools().counts.backed_off;
  for (const auto& [cause, times] : read_concretised(pools())) report_.concretised[cause] += times;
}

concolic::Trace TraceInspection::with(std::vector<bool> admitted) {
  concolic::TraceRequest request{input_};
  return {std::move(request), &pools(), std::move(admitted)};
}

void TraceInspection::check(const std::string& name) {
  solvers::ExprPool expressions;
  solvers::Seed seed(input_);
  const auto found = TraceReader(pools(), expressions, input_.size()).mismatches(seed);
  report_.mismatches += found.size();
  if (found.empty()) return;
  session_.notice(fmt::format("{}: {} {} is the first that differs from what the program computed",
                              printable(name), found.front().in_vector ? "vector" : "expression",
                              found.front().number));
}

void TraceInspection::write_queries(std::ostream& out) {
  const concolic::Trace all = with(std::vector<bool>(count_queries(pools()), true));
  concolic::SeenHashes seen;
  concolic::TraceWalk walk(all, seen);
  solvers::SmtLibWriter writer(out);
  while (const auto goal = walk.next(session_.should_stop)) {
    if (goal->kind != QueryKind::branch) continue;
    writer.write(goal->expression, walk.path().slice(goal->expression));
  }
  if (!walk.failure().empty()) session_.notice("warning: " + walk.failure());
}

void TraceInspection::solve(const ChosenSolver::Options& options,
                            std::optional<std::uint64_t> milliseconds) {
  const concolic::Trace filtered = with(filter_.admit(pools()));
  concolic::SeenHashes seen;
  concolic::TraceWalk walk(filtered, seen);
  concolic::SolverBudget budget(milliseconds, session_.should_stop);
  ChosenSolver unlimited(walk.path(), options);
  concolic::BudgetedSolver solver(unlimited, walk.path(), budget, false);

  std::vector<std::pair<Occurrence, solvers::Assignment>> answers;
  while (const auto goal = walk.next([&] { return budget.exhausted(); })) {
    if (goal->kind != QueryKind::branch) continue;
    if (auto assignment = solver.solve(goal->expression).assignment) {
      answers.emplace_back(Occurrence::of(pools(), goal->index), std::move(*assignment));
    }
  }
  for (const auto& [branch, assignment] : answers) {
    executor_.run(solvers::patched(input_, assignment), unlimited_work, TraceSymbolically{});
    ++report_.answers;
    report_.flipped += branch.is_flipped_in(pools()) ? 1U : 0U;
  }
}

TraceReport TraceInspection::report() {
  report_.seconds_per_trace = median(trace_seconds_);
  report_.seconds_per_run = median(run_seconds_);
  return report_;
}

}  // namespace braid
