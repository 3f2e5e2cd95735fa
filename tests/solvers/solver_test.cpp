#include <algorithm>
#include <tuple>

#include <braid/solvers/cascade.hpp>

#include "solvers/trace.hpp"

namespace braid::test {
namespace {

PartCounters counters_of(const Solver auto& solver, std::string_view part) {
  const auto all = solver.counters();
  return *std::ranges::find(all, part, &PartCounters::name);
}

std::uint64_t work_of(const Solver auto& solver) {
  std::uint64_t work = 0;
  for (const PartCounters& part : solver.counters()) work += part.work;
  return work;
}

// Two 32-bit factors of a product of primes: too hard for mutation, and for Z3 within small limits.
Expr factoring(Trace& trace) {
  const Expr a = zero_extend(trace.field(0, 4), 64);
  const Expr b = zero_extend(trace.field(4, 4), 64);
  return eq(a * b, Value{2'147'483'647} * 2'147'483'629 + 2 * Value{1'000'000'007} * 998'244'353);
}

// Unsatisfiable for a reason that neither ranges nor enumeration can see.
Expr cycle(Trace& trace) {
  trace.assume(ule(trace.field(0, 4), trace.field(4, 4)));
  trace.assume(ule(trace.field(4, 4), trace.field(8, 4)));
  return ult(trace.field(8, 4), trace.field(0, 4));
}

}  // namespace

TEST_CASE_TEMPLATE("a solver follows a path as it grows", S, FuzzySat, Z3Solver, Cascade) {
  Trace trace;
  S solver{trace.path};
  const Expr goal = ugt(trace.field(0, 2), 1000);
  CHECK(solver.solve(goal).verdict == Verdict::sat);
  CHECK(solver.solve(~goal).verdict == Verdict::sat);

  trace.assume(ult(trace.field(0, 2), 1002));
  CHECK(Seed{trace.input(*solver.solve(goal).assignment)}.value(trace.field(0, 2)) == 1001);

  trace.assume(ne(trace.byte(1), 3));
  CHECK(solver.solve(goal).verdict == Verdict::unsat);
  CHECK_FALSE(solver.solve(goal).assignment);
  const Answer optimistic = solver.solve(goal, Optimistic::yes);
  CHECK(optimistic.verdict == Verdict::unsat);
  CHECK(trace.path.satisfies(optimistic.assignment.value(), goal));

  trace.path.clear();
  CHECK(solver.solve(goal).verdict == Verdict::sat);
  CHECK_THROWS_AS((void)solver.solve(trace.byte(0)), QueryError);
  CHECK_THROWS_AS((void)solver.solve(eq(trace.byte(16), 1)), QueryError);
}

TEST_CASE_TEMPLATE("the extremes of an address", S, FuzzySat, Z3Solver, Cascade) {
  Trace trace{{0xf4, 0x01, 0, 0}};
  const Expr index = trace.field(0, 4);
  trace.assume(uge(index, 17) & ult(index, 70'000));
  const Expr address = zero_extend(index, 64) * 24 + 0x7f00'0000'0000;
  S solver{trace.path};

  const Extreme lowest = solver.solve_min(address);
  CHECK(lowest.value == 0x7f00'0000'0000 + 17 * 24);
  CHECK(lowest.proven);
  CHECK(trace.input(lowest.assignment) == Bytes{17, 0, 0, 0});
  const Extreme highest = solver.solve_max(address);
  CHECK(highest.value == 0x7f00'0000'0000 + 69'999 * 24);
  CHECK(trace.path.is_solved_by(highest.assignment, eq(address, highest.value)));
}

TEST_CASE_TEMPLATE("all the targets of a jump table", S, FuzzySat, Z3Solver, Cascade) {
  Trace trace{{'c'}};
  trace.assume(ule(trace.byte(0) - 'a', 9) & ne(trace.byte(0), 'e'));
  const Expr slot = (trace.byte(0, 64) - 'a') * 8 + 0x4000;
  S solver{trace.path};

  const Enumeration all = solver.solve_all(slot, 9);
  CHECK(all.complete);
  std::string letters;
  for (const Witness& witness : all.witnesses) {
    letters += static_cast<char>(trace.input(witness.assignment)[0]);
    CHECK(trace.path.is_solved_by(witness.assignment, eq(slot, witness.value)));
  }
  CHECK(letters == "abcdfghij");
  for (const std::size_t limit : {1U, 2U, 8U}) {
    const Enumeration some = solver.solve_all(slot, limit);
    CHECK(some.witnesses.size() == limit);
    CHECK_FALSE(some.complete);
  }
}

TEST_CASE_FIXTURE(Trace, "the cascade gives Z3 only what Fuzzy-SAT leaves, and only once") {
  const Expr hard = cycle(*this);
  CHECK(FuzzySat{path}.solve(hard).verdict == Verdict::unknown);
  CHECK(Cascade{path, {.fuzzy = {.disabled = {"z3"}}}}.solve(hard).verdict == Verdict::unknown);

  Cascade cascade{path};
  CHECK(cascade.solve(eq(byte(12), 1)).verdict == Verdict::sat);
  CHECK(counters_of(cascade, "z3").work == 0);
  CHECK(cascade.solve(hard).verdict == Verdict::unsat);
  CHECK(cascade.solve(hard).verdict == Verdict::unsat);
  CHECK(counters_of(cascade, "z3").unsat == 1);
  CHECK(counters_of(cascade, "cache").unsat == 1);
}

TEST_CASE("a shared cache carries answers to another trace, if they still hold") {
  const FuzzyOptions options{.cache = std::make_shared<AnswerCache>()};
  const auto hits = [&](const Bytes& seed) {
    Trace trace{seed};
    FuzzySat solver{trace.path, options};
    const Expr goal = eq(trace.field(0, 2), 0x0700);
    CHECK(trace.path.is_solved_by(solver.solve(goal).assignment.value(), goal));
    return counters_of(solver, "cache").sat;
  };
  CHECK(hits({0, 0, 0}) == 0);
  CHECK(hits({0, 9, 9}) == 1);
  CHECK(hits({5, 0, 0}) == 0);
}

TEST_CASE_FIXTURE(Trace, "limits turn into unknown") {
  const Expr hard = factoring(*this);
  FuzzySat fuzzy{path, {.max_evaluations = 100'000}};
  CHECK(fuzzy.solve(hard).verdict == Verdict::unknown);
  CHECK(work_of(fuzzy) < 120'000);

  Z3Solver limited{path, {.max_work = 100'000}};
  CHECK(limited.solve(hard).verdict == Verdict::unknown);
  CHECK(work_of(limited) < 150'000);
  CHECK(limited.solve(eq(byte(0), 1)).verdict == Verdict::sat);
  CHECK(Z3Solver{path, {.max_work = 0, .max_memory_mib = 1}}.solve(hard).verdict ==
        Verdict::unknown);
  CHECK(Z3Solver{path, {.max_work = 0, .max_time = std::chrono::milliseconds{50}}}
            .solve(hard)
            .verdict == Verdict::unknown);
}

TEST_CASE_FIXTURE(Trace, "Z3 is not given a circuit that its limit could not pay for") {
  Expr hash = zero_extend(byte(0), 64);
  for (int round = 0; round < 48; ++round) hash = (hash ^ zero_extend(byte(1), 64)) * hash;
  Z3Solver limited{path, {.max_work = 800'000}};
  CHECK(limited.solve(eq(hash, 12'345)).verdict == Verdict::unknown);
  CHECK(work_of(limited) == 0);
}

TEST_CASE("answers and counters repeat") {
  const auto run = [] {
    Trace trace;
    Cascade solver{trace.path};
    std::vector<std::optional<Assignment>> answers;
    for (std::uint32_t i = 0; i < 12; ++i) {
      const Expr goal = eq(trace.field(i, 2) * trace.field(i + 2, 2) & 0xff0, 0x10 + 0x130 * i);
      answers.push_back(solver.solve(goal).assignment);
      trace.follow(goal);
    }
    return std::pair{answers, work_of(solver)};
  };
  CHECK(run() == run());
}

TEST_CASE("work grows linearly with a path whose constraints are all linked") {
  const auto work_for = [](std::uint32_t branches) {
    Trace trace{Bytes(branches + 1)};
    FuzzySat solver{trace.path};
    for (std::uint32_t i = 0; i < branches; ++i) {
      const Expr goal = ugt(trace.byte(i, 32) + trace.byte(i + 1, 32), 300);
      REQUIRE(solver.solve(goal).verdict == Verdict::sat);
      trace.follow(goal);
    }
    return work_of(solver);
  };
  CHECK(work_for(2000) < 11 * work_for(200));
}

TEST_CASE("the analysis of a deep goal counts as work, even if no candidate is tried") {
  const auto work_at_depth = [](int depth) {
    Trace trace;
    Expr e = trace.field(0, 4);
    for (int i = 0; i < depth; ++i) e = e * 3 ^ trace.field(4, 4);
    FuzzySat solver{trace.path};
    std::ignore = solver.solve(eq(e, 12345));
    return counters_of(solver, "ranges").work;
  };
  CHECK(work_at_depth(10) == 0);
  CHECK(work_at_depth(20'000) > 20'000);
}

TEST_CASE_TEMPLATE("a very deep goal is no danger", S, FuzzySat, Z3Solver) {
  Trace trace;
  Expr e = trace.field(0, 4);
  for (int i = 0; i < 150'000; ++i) e = e * 3 ^ trace.field(4, 4);
  CHECK(S{trace.path}.solve(eq(e, 12345), Optimistic::yes).verdict != Verdict::unsat);
}

}  // namespace braid::test
