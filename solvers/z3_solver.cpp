#include <braid/solvers/z3_solver.hpp>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_set>

#include <braid/solvers/expr/traverse.hpp>
#include <braid/solvers/z3/exporter.hpp>

namespace braid::solvers {

static_assert(Solver<Z3Solver>);

namespace {

using Clock = std::chrono::steady_clock;

// The violated constraints that the first round adds. Each later round may add twice as many.
constexpr std::size_t first_refinement = 2;
// Z3 turns a multiplication or division into a circuit with a cell for each pair of bits. This many
// cells add about one step's time to each of Z3's steps, which its own count leaves out.
constexpr std::uint64_t cells_per_slowdown = 8192;
// Z3 builds the cells regardless of its limit, and each takes at least this many steps' time.
constexpr std::uint64_t least_work_per_cell = 16;

// Interrupts the solver once `should_stop` says so, for as long as the returned thread lives.
std::jthread watch(z3::solver& solver, const std::function<bool()>& should_stop) {
  if (!should_stop) return {};
  return std::jthread([&](const std::stop_token& token) {
    constexpr std::chrono::milliseconds period{20};
    std::mutex mutex;
    std::condition_variable_any alarm;
    std::unique_lock lock(mutex);
    while (!alarm.wait_for(lock, token, period, [&] { return token.stop_requested(); })) {
      if (should_stop()) Z3_solver_interrupt(solver.ctx(), solver);
    }
  });
}

// One query: a Z3 solver, the bytes that it has been told about, and what is left of the limits.
class Attempt {
 public:
  Attempt(z3::context& context, detail::Z3Exporter& exporter, Path& path, const Z3Options& options)
      : exporter_(exporter),
        path_(path),
        options_(options),
        solver_(context, "QF_BV"),
        steps_(context_steps()) {}

  void add(std::span<const Expr> conditions) {
    for (const Expr condition : conditions) {
      const auto exported = exporter_.condition(condition);
      if (exported) solver_.add(*exported);
      too_deep_ = too_deep_ || !exported;
      static_cast<void>(path_.bytes_if_narrow(condition));  // It throws beyond the seed.
      take_stock(condition);
    }
  }

  // Solves the conjunction of the conditions added so far.
  Answer check() {
    if (too_deep_ || (options_.should_stop && options_.should_stop()) || !set_limits()) return {};
    Answer answer = ask();
    const std::uint64_t before = std::exchange(steps_, context_steps());
    work_ += (steps_ - before) * slowdown();
    return answer;
  }

  [[nodiscard]] std::uint64_t work() const { return work_; }

 private:
  Answer ask() {
    try {
      std::jthread watcher = watch(solver_, options_.should_stop);
      const z3::check_result result = solver_.check();
      watcher = {};
      if (result == z3::sat) return {Verdict::sat, assignment_of(solver_.get_model())};
      return {result == z3::unsat ? Verdict::unsat : Verdict::unknown};
    } catch (const z3::exception&) {  // Z3 reports some limits in this way.
      return {};
    }
  }

  void take_stock(Expr condition) {
    bottom_up(
        condition, [&](Expr e) { return counted_.contains(e.id()); },
        [&](Expr e) {
          counted_.insert(e.id());
          if (e.is(Op::input)) bytes_.insert(e.byte());
          if (e.is(Op::mul) || is_division(e.op())) cells_ += std::uint64_t{e.width()} * e.width();
        });
  }

  [[nodiscard]] std::uint64_t slowdown() const { return 1 + cells_ / cells_per_slowdown; }

  [[nodiscard]] std::uint64_t context_steps() const {
    const z3::stats stats = solver_.statistics();
    for (unsigned i = 0; i < stats.size(); ++i) {
      if (stats.key(i) != "rlimit count") continue;
      return stats.is_uint(i) ? stats.uint_value(i)
                              : static_cast<std::uint64_t>(stats.double_value(i));
    }
    return 0;
  }

  // Gives Z3 what is left of the limits. Returns false if nothing is left.
  bool set_limits() {
    z3::params limits{solver_.ctx()};
    limits.set("ctrl_c", false);  // Or Z3 would swallow the program's interrupts.
    if (options_.max_work > 0) {
      if (work_ + slowdown() > options_.max_work) return false;
      if (cells_ * least_work_per_cell > options_.max_work) return false;
      limits.set("rlimit", static_cast<unsigned>((options_.max_work - work_) / slowdown()));
    }
    if (options_.max_time.count() > 0) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now());
      if (left.count() <= 0) return false;
      limits.set("timeout", static_cast<unsigned>(left.count()));
    }
    if (options_.max_memory_mib > 0) limits.set("max_memory", options_.max_memory_mib);
    solver_.set(limits);
    return true;
  }

  Assignment assignment_of(const z3::model& model) {
    Assignment assignment;
    for (const std::uint32_t byte : bytes_) {
      const z3::func_decl input = exporter_.input(byte).decl();
      if (!model.has_interp(input)) continue;
      const auto value =
          static_cast<std::uint8_t>(model.get_const_interp(input).get_numeral_uint());
      if (value != path_.seed().byte(byte)) assignment.push_back({byte, value});
    }
    return assignment;
  }

  detail::Z3Exporter& exporter_;
  Path& path_;
  const Z3Options& options_;
  z3::solver solver_;
  std::uint64_t steps_;
  std::uint64_t work_ = 0;
  std::unordered_set<ExprId> counted_;
  std::uint64_t cells_ = 0;
  Clock::time_point deadline_ = Clock::now() + options_.max_time;
  std::set<std::uint32_t> bytes_;
  bool too_deep_ = false;
};

// Checks until a model satisfies the whole path. Any subset of the path serves to prove unsat.
Answer refine(Attempt& attempt, Path& path, Expr branch) {
  for (std::size_t count = first_refinement;;
       count = std::min(2 * count, path.constraints().size())) {
    Answer answer = attempt.check();
    if (answer.verdict != Verdict::sat) return answer;
    if (!path.satisfies(*answer.assignment, branch)) return {};
    auto violated = path.violated_by(*answer.assignment);
    if (violated.empty()) return answer;
    // The cheapest first: those with few bytes, then the older, on which later ones are built.
    std::ranges::sort(violated, {}, [&](Expr e) {
      const std::vector<std::uint32_t>* bytes = path.bytes_if_narrow(e);
      return std::pair{bytes != nullptr ? bytes->size() : SIZE_MAX, e.id()};
    });
    violated.resize(std::min(violated.size(), count));
    attempt.add(violated);
  }
}

}  // namespace

struct Z3Solver::Context {
  z3::context z3;
  detail::Z3Exporter exporter{z3};
};

Z3Solver::Z3Solver(Path& path, Options options) : path_(path), options_(std::move(options)) {}
Z3Solver::Z3Solver(Z3Solver&&) noexcept = default;
Z3Solver::~Z3Solver() = default;

Answer Z3Solver::solve(Expr branch, Optimistic optimistic) {
  require_condition(branch);
  if (!context_) context_ = std::make_unique<Context>();
  Attempt whole{context_->z3, context_->exporter, path_, options_};
  whole.add({&branch, 1});
  if (!options_.lazy) whole.add(path_.slice(branch));
  Answer answer = refine(whole, path_, branch);
  counters_.work += whole.work();

  if (answer.verdict != Verdict::sat && optimistic == Optimistic::yes) {
    Attempt alone{context_->z3, context_->exporter, path_, options_};
    alone.add({&branch, 1});
    if (auto found = alone.check().assignment; found && path_.satisfies(*found, branch)) {
      // The assignment may happen to satisfy the path too, which makes the answer sat.
      if (path_.violated_by(*found).empty()) answer.verdict = Verdict::sat;
      answer.assignment = std::move(found);
    }
    counters_.work += alone.work();
  }
  counters_.count(answer);
  return answer;
}

}  // namespace braid::solvers
