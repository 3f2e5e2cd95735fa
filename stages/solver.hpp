// Solves the queries of the trace that a ConcolicTracer has just made, and runs the answers.
//
// For a branch it seeks the other direction; failing that, it solves optimistically, ignoring the
// path. For a jump it seeks every target. For any other address it seeks the minimum and maximum,
// which is where an index would be out of bounds. It also aims at bugs that no branch leads to: a
// division that faults, and an allocation that is too small.
//
// Solving starts while a long trace is still running, and the answers are run when it ends. No
// query depends on the run of an answer, so this overlap changes no result.
#pragma once

#include <deque>
#include <memory>

#include <braid/framework/context.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>
#include <braid/solvers/expr/build.hpp>
#include <braid/stages/bugs/suspects.hpp>
#include <braid/stages/concolic/chosen_solver.hpp>
#include <braid/stages/concolic/solver_budget.hpp>
#include <braid/stages/concolic/trace_walk.hpp>
#include <braid/stages/detail/concolic/frugal_policy.hpp>
#include <braid/stages/detail/concolic/trace_queue.hpp>
#include <braid/stages/frontier.hpp>

namespace braid {

// A frugal stage leaves time for the fuzzer's other techniques (detail/concolic/frugal_policy.hpp).
enum class Solving : bool { thorough, frugal };

template <solvers::Solver Solver = ChosenSolver>
class SolverStage {
 public:
  static constexpr std::string_view name = "solver";
  using EntryData = Types<concolic::TraceQueue>;
  using Shared = Types<concolic::PendingTrace, Frontier, Suspects>;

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
    declarations.add_part(Role::technique, "bugs", bugs_);
    declarations.add_part(Role::technique, "overlap", overlap_);
    declarations.counter("branches", branches_);
    declarations.counter("sat", sat_);
    declarations.counter("unsat", unsat_);
    declarations.counter("optimistic", optimistic_answers_);
    declarations.counter("addresses", address_goals_);
    declarations.counter("bugs", bug_goals_);
    declarations.counter("z3_work", z3_work_);
    declarations.counter("during_traces", during_traces_);
    declarations.counter("unreadable_traces", unreadable_);
  }

  void start(const Session& session) {
    should_stop_ = session.should_stop;
    if constexpr (requires { options_.stop_when(should_stop_); }) options_.stop_when(should_stop_);
    if (milliseconds_ == 0) milliseconds_.reset();
  }

  void prepare(const auto& context) {
    if (!overlap_.enabled) return;
    auto& pending = shared<concolic::PendingTrace>(context);
    pending.on_growth = [this, &pending, &frontier = shared<Frontier>(context)] {
      Job& job = job_for(*pending.trace);
      job.budget.resume();
      while (solve_next(job, frontier)) ++during_traces_;
      job.budget.pause();
    };
  }

  void run(auto& context) {
    std::optional<concolic::Trace>& trace = shared<concolic::PendingTrace>(context).trace;
    if (!trace) return;
    Job& job = job_for(*trace);
    job.budget.resume();
    if (trace->request.depth == concolic::Depth::new_conditions) {
      follow_up(context, {trace->request.input, concolic::Depth::new_paths});
    }
    do {
      run_answers(job, context);
    } while (solve_next(job, shared<Frontier>(context)));

    frugal_.settle(job.budget);
    z3_work_ += job.budget.spent_on_z3();
    context.charge(job.walk.cost() + job.budget.spent());
    unreadable_ += job.walk.failure().empty() ? 0U : 1U;
    job_.reset();
    trace.reset();
  }

 private:
  // This is enough for a `switch` on a byte.
  static constexpr std::size_t max_jump_targets = 256;

  // The solving of one trace.
  struct Job {
    Job(const concolic::Trace& given, SolverStage& stage)
        : trace(given),
          began(given.began),
          walk(given, stage.seen_, stage.reading_limit(given)),
          budget(stage.milliseconds_, stage.should_stop_, stage.work_limit(began)),
          solver(walk.path(), stage.options_) {}

    const concolic::Trace& trace;
    Work began;  // Tells the trace from a later one in its place.
    concolic::TraceWalk walk;
    concolic::SolverBudget budget;
    Solver solver;
    std::deque<std::pair<solvers::Answer, concolic::Goal>> not_run;
  };

  // For one trace.
  [[nodiscard]] Work work_limit(Work began) const {
    if (solving_ == Solving::frugal) return concolic::FrugalPolicy::budget(began);
    if constexpr (requires { options_.is_as_published(); }) {
      if (options_.is_as_published()) return concolic::SolverBudget::as_published;
    }
    return concolic::SolverBudget::largest;
  }

  // A hash over a table reads as hundreds of expressions for each byte of the input. A frugal stage
  // leaves that to the entry's deeper trace, which comes when no other entry waits.
  [[nodiscard]] Work reading_limit(const concolic::Trace& trace) const {
    const bool is_first = trace.request.depth == concolic::Depth::new_branches;
    return solving_ == Solving::frugal && is_first ? work_limit(trace.began) : unlimited_work;
  }

  Job& job_for(const concolic::Trace& trace) {
    if (!job_ || job_->began != trace.began) job_ = std::make_unique<Job>(trace, *this);
    return *job_;
  }

  // Returns false if there is no goal left so far.
  bool solve_next(Job& job, const Frontier& frontier) {
    const auto goal = job.walk.next([&] { return job.budget.exhausted(); });
    if (!goal) return false;
    const concolic::TraceRequest& request = job.trace.request;
    // A branch that has been taken both ways costs as much as an open one, and finds far less.
    if (solving_ == Solving::frugal && frontier.is_crowded() &&
        goal->kind == trace::QueryKind::branch && frontier.is_closed(goal->site)) {
      job.walk.postpone(*goal);
      return true;
    }
    if constexpr (requires { job.solver.limit_z3(0); }) {
      // While entries wait, a frugal stage keeps Z3 for bugs, and for branches that are not yet
      // taken both ways.
      const bool entries_wait = request.depth == concolic::Depth::new_branches;
      const bool cheaply =
          entries_wait && !aims_at_bug(*goal) &&
          (frontier.is_closed(goal->site) || goal->kind != trace::QueryKind::branch);
      if (solving_ == Solving::frugal) {
        job.solver.limit_z3(cheaply ? 0 : frugal_.z3_limit(job.budget, job.began, entries_wait));
      }
    }
    for (solvers::Answer& answer : solve(*goal, job)) {
      const Bytes input = solvers::patched(request.input, *answer.assignment);
      if (input != request.input && seen_.insert(content_hash(input))) {
        job.not_run.emplace_back(std::move(answer), *goal);
      }
    }
    return true;
  }

  static void run_answers(Job& job, auto& context) {
    for (; !job.not_run.empty(); job.not_run.pop_front()) {
      const auto& [answer, goal] = job.not_run.front();
      Bytes input = solvers::patched(job.trace.request.input, *answer.assignment);
      const auto run = context.evaluate(input);
      if (run.added || run.outcome != Outcome::exit) continue;
      if (goal.kind != trace::QueryKind::branch && goal.kind != trace::QueryKind::jump)
        shared<Suspects>(context).add(input, run, Suspects::Origin::solved);
      if (aims_at_bug(goal)) continue;
      const bool optimistic = answer.verdict != solvers::Verdict::sat;
      follow_up(context, {std::move(input), optimistic ? concolic::Depth::new_paths : goal.novelty,
                          optimistic});
    }
  }

  static void follow_up(auto& context, const concolic::TraceRequest& request) {
    if (!shared<concolic::PendingTrace>(context).trace->has_follow_ups) return;
    entry_data<concolic::TraceQueue>(context).push(context.input(), request);
    context.request_another_turn();
  }

  static bool aims_at_bug(const concolic::Goal& goal) {
    return goal.kind == trace::QueryKind::size || goal.kind == trace::QueryKind::trap;
  }

  std::vector<solvers::Answer> solve_for_bug(const concolic::Goal& goal, Job& job) {
    if (!bugs_.enabled) return {};
    ++bug_goals_;
    concolic::BudgetedSolver solver(job.solver, job.walk.path(), job.budget, false);
    std::vector<solvers::Answer> answers;
    const bool is_size = goal.kind == trace::QueryKind::size;
    if (!is_size) {
      answers.push_back(solver.solve(goal.expression));
    } else if (const std::optional<solvers::Expr> wraps = job.walk.wrap_of(goal)) {
      // The smaller the block, the sooner the program is past its end.
      for (const solvers::Value most : {0x10U, 0x10000U}) {
        if (answers.emplace_back(solver.solve(*wraps & ule(goal.expression, most))).assignment)
          break;
      }
    }
    // The least size is no bug by itself, so it gets no more than an address would.
    if (is_size && !job.budget.exhausted(true)) {
      if constexpr (requires { job.solver.limit_z3(0); }) {
        if (solving_ == Solving::frugal) job.solver.limit_z3(0);
      }
      concolic::BudgetedSolver thrifty(job.solver, job.walk.path(), job.budget, true);
      answers.push_back({solvers::Verdict::sat, thrifty.solve_min(goal.expression).assignment});
    }
    std::erase_if(answers, [](const solvers::Answer& answer) { return !answer.assignment; });
    return answers;
  }

  // Returns the answers to one goal. Each of them has an assignment.
  std::vector<solvers::Answer> solve(const concolic::Goal& goal, Job& job) {
    using enum trace::QueryKind;
    if (aims_at_bug(goal)) return solve_for_bug(goal, job);
    const bool for_address = goal.kind == address || goal.kind == index;
    concolic::BudgetedSolver solver(job.solver, job.walk.path(), job.budget, for_address);
    std::vector<solvers::Answer> answers;
    const auto add = [&](solvers::Witness witness) {
      answers.push_back({solvers::Verdict::sat, std::move(witness.assignment)});
    };

    if (goal.kind == branch) {
      solvers::Answer answer =
          solver.solve(goal.expression, solvers::Optimistic{optimistic_.enabled});
      count(answer);
      // On an entry's first trace, a frugal stage may have skipped Z3, so the goal is asked again.
      if (answer.verdict == solvers::Verdict::unknown && solving_ == Solving::frugal &&
          job.trace.request.depth == concolic::Depth::new_branches) {
        job.walk.postpone(goal);
      }
      if (answer.assignment) answers.push_back(std::move(answer));
    } else if (addresses_.enabled && !job.budget.exhausted(for_address)) {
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
  concolic::FrugalPolicy frugal_;
  std::optional<std::uint64_t> milliseconds_;
  std::function<bool()> should_stop_;
  SlotState optimistic_;
  SlotState addresses_;
  SlotState bugs_;
  SlotState overlap_;
  std::unique_ptr<Job> job_;
  concolic::SeenHashes seen_;  // Holds the hashes of both conditions and answers.
  std::uint64_t branches_ = 0;
  std::uint64_t sat_ = 0;
  std::uint64_t unsat_ = 0;
  std::uint64_t optimistic_answers_ = 0;
  std::uint64_t address_goals_ = 0;
  std::uint64_t bug_goals_ = 0;
  Work z3_work_ = 0;
  std::uint64_t during_traces_ = 0;
  std::uint64_t unreadable_ = 0;
};

}  // namespace braid
