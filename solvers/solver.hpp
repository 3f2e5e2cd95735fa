// What every solver offers: the paper's four primitives, over a path that grows.
//
//   ExprPool pool;
//   Path path{pool, seed};
//   FuzzySat solver{path};              // or Z3Solver, or Cascade
//   for (Expr taken : branches) {
//     Answer answer = solver.solve(~taken);
//     if (!path.add(taken)) break;
//   }
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <braid/solvers/expr/path.hpp>

namespace braid::solvers {

enum class Verdict : std::uint8_t { unknown, sat, unsat };

// With optimistic solving, a query that is not solved may still get an input for its branch alone.
enum class Optimistic : bool { no, yes };

struct Answer {
  // Both `sat` and `unsat` are certain: the first is checked by evaluation, the second is proven.
  Verdict verdict = Verdict::unknown;
  // Always there if sat. Otherwise it is optimistic: it satisfies the branch but not the path.
  std::optional<Assignment> assignment{};
};

// A value that an expression takes on the path, and an input that makes it do so.
struct Witness {
  Value value = 0;
  Assignment assignment;
};

struct Extreme : Witness {
  bool proven = false;  // No more extreme value exists.
};

struct Enumeration {
  std::vector<Witness> witnesses;  // By ascending value. The seed's own value is among them.
  bool complete = false;           // There is certainly no other value.
};

// What one part of a solver has decided, and at what cost.
struct PartCounters {
  std::string name;
  std::uint64_t sat = 0;
  std::uint64_t unsat = 0;
  std::uint64_t optimistic = 0;
  std::uint64_t work = 0;  // Evaluations; for Z3, its resource count.

  void count(const Answer& answer) {
    if (answer.verdict == Verdict::sat) ++sat;
    if (answer.verdict == Verdict::unsat) ++unsat;
    if (answer.verdict != Verdict::sat && answer.assignment) ++optimistic;
  }
};

template <class S>
concept Solver = std::constructible_from<S, Path&, typename S::Options> &&
                 requires(S solver, Expr e, std::size_t limit) {
                   { solver.solve(e, Optimistic::no) } -> std::same_as<Answer>;
                   { solver.solve_min(e) } -> std::same_as<Extreme>;
                   { solver.solve_max(e) } -> std::same_as<Extreme>;
                   { solver.solve_all(e, limit) } -> std::same_as<Enumeration>;
                   { solver.counters() } -> std::same_as<std::vector<PartCounters>>;
                 };

namespace detail {

using Solve = std::function<Answer(Expr)>;

[[nodiscard]] Extreme minimise(Path& path, Expr e, const Solve& solve);
[[nodiscard]] Extreme maximise(Path& path, Expr e, const Solve& solve);
[[nodiscard]] Enumeration enumerate(Path& path, Expr e, std::size_t limit, const Solve& solve);

}  // namespace detail

// Gives a class that has `solve` and `path` the other three primitives. Values are unsigned.
template <class Derived>
class Objectives {
 public:
  [[nodiscard]] Extreme solve_min(Expr e) { return detail::minimise(self().path(), e, solve()); }
  [[nodiscard]] Extreme solve_max(Expr e) { return detail::maximise(self().path(), e, solve()); }

  // At most `limit` distinct values, but at least the seed's. The extremes are sought first.
  [[nodiscard]] Enumeration solve_all(Expr e, std::size_t limit) {
    return detail::enumerate(self().path(), e, limit, solve());
  }

 private:
  friend Derived;
  Objectives() = default;

  Derived& self() { return static_cast<Derived&>(*this); }
  detail::Solve solve() {
    return [this](Expr goal) { return self().solve(goal); };
  }
};

}  // namespace braid::solvers
