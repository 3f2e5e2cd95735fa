// Solves the queries of the trace that a ConcolicTracer has just made, and runs the answers.
//
// A branch is asked to go its other way; failing that, optimistically, without the path that leads
// to it. A jump is asked for all of its targets, and any other address for its extremes, which is
// where an index is out of bounds.
#pragma once

#include <braid/framework/context.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>
#include <braid/stages/concolic/allowance.hpp>
#include <braid/stages/concolic/chosen_solver.hpp>
#include <braid/stages/concolic/thrift.hpp>
#include <braid/stages/concolic/trace_walk.hpp>
#include <braid/stages/frontier.hpp>

namespace braid {

// A frugal stage leaves time for the fuzzer's other techniques; see concolic/thrift.hpp.
enum class Solving : bool { thorough, frugal };

template <solvers::Solver Solver = ChosenSolver>
class SolverStage {
 public:
  static constexpr std::string_view name = "solver";
  using EntryData = Types<concolic::Leads>;
  using Shared = Types<concolic::PendingTrace, Frontier>;

  explicit SolverStage(Solving solving = Solving::thorough) : solving_(solving) {}
  explicit SolverStage(typename Solver::Options options, Solving solving = Solving::thorough)
      : options_(std::move(options)), solving_(solving) {}

  void declare(Declarations& declarations) {
    if constexpr (requires { options_.declare(declarations); }) options_.declare(declarations);
    declarations.option(
        {"--solve-time", "MS", "Time for one trace's queries (a few seconds' work)"},
        milliseconds_);
    declarations.add_part(Role::technique, "optimistic", optimistic_);
    declarations.add_part(Role::technique, "addresses", addresses_);
    declarations.counter("branches", branches_);
    declarations.counter("sat", sat_);
    declarations.counter("unsat", unsat_);
    declarations.counter("optimistic", optimistic_answers_);
    declarations.counter("addresses", address_goals_);
    declarations.counter("z3_work", z3_work_);
    declarations.counter("unreadable_traces", unreadable_);
  }

  void start(const Session& session) {
    should_stop_ = session.should_stop;
    if (milliseconds_ == 0) milliseconds_.reset();
  }

  void run(auto& context) {
    const auto trace = std::exchange(shared<concolic::PendingTrace>(context).trace, std::nullopt);
    if (!trace) return;
    const concolic::Lead& lead = trace->lead;
    const auto follow_up = [&](const concolic::Lead& next) {
      entry_data<concolic::Leads>(context).push(context.input(), next);
      context.request_another_turn();
    };
    if (lead.depth == concolic::Depth::new_conditions) {
      follow_up({lead.input, concolic::Depth::new_paths});
    }

    concolic::TraceWalk walk(*trace, seen_);
    const Work age = context.progress().cost;
    const bool frugal = solving_ == Solving::frugal;
    concolic::Allowance allowance(
        milliseconds_, should_stop_,
        frugal ? concolic::Thrift::allowance(age) : concolic::Allowance::largest);
    Solver solver(walk.path(), options_);
    while (const auto goal = walk.next([&] { return allowance.exhausted(); })) {
      // Both ways of a closed branch are known, so only a cheap answer is worth having.
      const bool closed = shared<Frontier>(context).is_closed(goal->site);
      if constexpr (requires { solver.limit_z3(0); }) {
        const bool entries_wait = lead.depth == concolic::Depth::new_branches;
        const bool cheaply = entries_wait && (closed || goal->kind != trace::QueryKind::branch);
        if (frugal) solver.limit_z3(cheaply ? 0 : thrift_.z3_limit(allowance, age, entries_wait));
      }
      for (const solvers::Answer& answer : solve(*goal, solver, walk.path(), allowance)) {
        Bytes input = solvers::patched(lead.input, *answer.assignment);
        if (input == lead.input || !seen_.insert(content_hash(input))) continue;
        const auto run = context.evaluate(input);
        if (run.added || run.outcome != Outcome::exit) continue;
        const bool optimistic = answer.verdict != solvers::Verdict::sat;
        follow_up({std::move(input), optimistic ? concolic::Depth::new_paths : goal->novelty,
                   optimistic});
      }
    }
    thrift_.settle(allowance);
    z3_work_ += allowance.spent_on_z3();
    context.charge(walk.cost() + allowance.spent());
    unreadable_ += walk.failure().empty() ? 0U : 1U;
  }

 private:
  // As many as a `switch` on a byte has.
  static constexpr std::size_t max_jump_targets = 256;

  // Each has an assignment.
  std::vector<solvers::Answer> solve(const concolic::Goal& goal, Solver& unlimited,
                                     solvers::Path& path, concolic::Allowance& allowance) {
    using enum trace::QueryKind;
    const bool for_address = goal.kind == address || goal.kind == index;
    concolic::Rationed solver(unlimited, path, allowance, for_address);
    std::vector<solvers::Answer> answers;
    const auto add = [&](solvers::Witness witness) {
      answers.push_back({solvers::Verdict::sat, std::move(witness.assignment)});
    };

    if (goal.kind == branch) {
      solvers::Answer answer =
          solver.solve(goal.expression, solvers::Optimistic{optimistic_.enabled});
      count(answer);
      if (answer.assignment) answers.push_back(std::move(answer));
    } else if (addresses_.enabled && !allowance.exhausted(for_address)) {
      ++address_goals_;
      if (for_address) {
        add(solver.solve_min(goal.expression));
        add(solver.solve_max(goal.expression));
      } else {
        std::ranges::for_each(solver.solve_all(goal.expression, max_jump_targets).witnesses, add);
      }
    }
    return answers;
  }

  void count(const solvers::Answer& answer) {
    ++branches_;
    if (answer.verdict == solvers::Verdict::sat) return void(++sat_);
    if (answer.verdict == solvers::Verdict::unsat) ++unsat_;
    if (answer.assignment) ++optimistic_answers_;
  }

  typename Solver::Options options_{};
  Solving solving_;
  concolic::Thrift thrift_;
  std::optional<std::uint64_t> milliseconds_;
  std::function<bool()> should_stop_;
  SlotState optimistic_;
  SlotState addresses_;
  concolic::Seen seen_;  // Both conditions and inputs.
  std::uint64_t branches_ = 0;
  std::uint64_t sat_ = 0;
  std::uint64_t unsat_ = 0;
  std::uint64_t optimistic_answers_ = 0;
  std::uint64_t address_goals_ = 0;
  Work z3_work_ = 0;
  std::uint64_t unreadable_ = 0;
};

}  // namespace braid
