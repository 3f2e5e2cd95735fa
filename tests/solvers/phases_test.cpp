// Each phase alone: first on the worked examples of the paper's section 4.4.
#include <algorithm>

#include <braid/solvers/fuzzy/search.hpp>
#include <braid/solvers/fuzzy_sat.hpp>

#include "solvers/trace.hpp"

namespace braid::test {
namespace {

struct Alone : Trace {
  using Trace::Trace;

  // With every other phase off. Whichever part decides must be the one named.
  Answer solve(const std::string& part, Expr goal, const std::vector<std::string>& helpers = {}) {
    FuzzyOptions options;
    if (as_published) options.follow_paper();
    for (const std::string& name : options.parts()) {
      if (name != part && name != "ranges" && std::ranges::count(helpers, name) == 0) {
        options.disabled.push_back(name);
      }
    }
    FuzzySat solver{path, options};
    Answer answer = solver.solve(goal);
    for (const PartCounters& counters : solver.counters()) {
      CHECK(counters.sat + counters.unsat ==
            (counters.name == part && answer.verdict != Verdict::unknown));
    }
    return answer;
  }

  Bytes answer(const std::string& part, Expr goal, const std::vector<std::string>& helpers = {}) {
    const Answer found = solve(part, goal, helpers);
    REQUIRE(found.verdict == Verdict::sat);
    return input(*found.assignment);
  }

  // Has a test case run twice.
  void take_each_form() {
    SUBCASE("refined") {}
    SUBCASE("as published") { as_published = true; }
  }

  bool as_published = false;
};

}  // namespace

TEST_CASE("4.4 input-to-state") {
  Alone trace{{0xee, 0}};
  trace.take_each_form();
  const Expr goal = eq(trace.field(0, 2), 0xabcd);
  CHECK(trace.answer("input-to-state", goal) == Bytes{0xcd, 0xab});
  CHECK(trace.answer("input-to-state", ugt(trace.field(0, 2), 0x1234)) == Bytes{0x35, 0x12});

  // The range of i0 rules the assignment out, but it remains for optimistic solving.
  trace.assume(uge(trace.byte(0), 0xdd));
  CHECK(trace.solve("ranges", goal, {"input-to-state"}).verdict == Verdict::unsat);
  const Answer optimistic = FuzzySat{trace.path}.solve(goal, Optimistic::yes);
  CHECK(optimistic.verdict == Verdict::unsat);
  CHECK(trace.input(optimistic.assignment.value()) == Bytes{0xcd, 0xab});
}

TEST_CASE("4.4 range interval brute force") {
  Alone trace{{1, 0}};
  trace.take_each_form();
  const Expr group = trace.field(0, 2);
  trace.assume(uge(group, 1) & ule(group, 9));
  CHECK(trace.solve("brute-force", eq(group * 0xabcd, 0xcafe)).verdict == Verdict::unsat);
  CHECK(trace.answer("brute-force", eq(group * 0xabcd, 7 * 0xabcd)) == Bytes{7, 0});
}

TEST_CASE("4.4 interesting constants") {
  Alone trace{{0, 0}};
  trace.take_each_form();
  CHECK(trace.answer("constants", eq(trace.field(0, 2) * 100, 200)) == Bytes{2, 0});
}

TEST_CASE("4.4 gradient descent") {
  Alone trace{{0, 0, 0, 0}};
  trace.take_each_form();
  const Bytes found = trace.answer(
      "gradient-descent",
      sgt(concat(trace.byte(0), trace.byte(1)) - 10, concat(trace.byte(2), trace.byte(3)) - 5));
  CHECK(static_cast<std::int16_t>((found[0] << 8 | found[1]) - 10) >
        static_cast<std::int16_t>((found[2] << 8 | found[3]) - 5));
}

TEST_CASE_FIXTURE(Alone, "gradient descent reaches an equality") {
  const Expr x = zero_extend(field(0, 2), 64);
  CHECK(answer("gradient-descent", eq(x * x + x, 12345 * 12346))[1] == 12345 >> 8);
}

TEST_CASE_FIXTURE(Alone, "4.4 deterministic and non-deterministic mutations") {
  take_each_form();
  CHECK(answer("deterministic", ne(field(0, 4) & 0x00400000, 0))[2] != 0);
  const Expr two_fields = ne(field(0, 2) * field(2, 2), 0);
  CHECK(solve("deterministic", two_fields).verdict == Verdict::unknown);
  CHECK(solve("havoc", two_fields).verdict == Verdict::sat);
}

TEST_CASE("the multi-goal strategy solves what the paper's shortcut calls unsatisfiable") {
  Alone trace{{3, 7}};
  trace.assume(eq(trace.byte(0) + trace.byte(1), 10));
  const Expr goal = eq(trace.byte(0), 5);
  CHECK(trace.solve("brute-force", goal, {"input-to-state"}).verdict == Verdict::unknown);
  CHECK(trace.answer("multi-goal", goal, {"brute-force"}) == Bytes{5, 5});
}

TEST_CASE_FIXTURE(Alone, "as published, it repairs the branch's own conflicts and no others") {
  as_published = true;
  assume(eq(field(0, 2), field(2, 2)));
  const Expr goal = eq(field(0, 2), 0x1234);
  CHECK(answer("multi-goal", goal, {"input-to-state"})[3] == 0x12);
  assume(eq(field(2, 2), field(4, 2)));
  CHECK(solve("multi-goal", goal, {"input-to-state"}).verdict == Verdict::unknown);
}

TEST_CASE_FIXTURE(Alone, "the multi-goal strategy follows a chain of conflicts") {
  for (std::uint32_t i = 0; i < 6; i += 2) assume(eq(field(i, 2), field(i + 2, 2)));
  CHECK(answer("multi-goal", eq(field(0, 2), 0x1234), {"input-to-state"})[7] == 0x12);
}

TEST_CASE_FIXTURE(Alone, "a conjunction is solved piece by piece") {
  Expr goal = pool.boolean(true);
  for (std::uint32_t i = 0; i < 16; i += 2) goal = goal & eq(field(i, 2) * 100, 100 * (i + 300));
  CHECK(solve("constants", goal).verdict == Verdict::unknown);
  CHECK(solve("multi-goal", goal, {"constants"}).verdict == Verdict::sat);
}

TEST_CASE_FIXTURE(Alone, "inversion undoes a chain of operations exactly") {
  const Expr mixed =
      rotate_left((field(0, 8) * 0x9e3779b97f4a7c15 + 99) ^ 0xdeadbeef, pool.constant(17, 64));
  CHECK(solve("inversion", eq(mixed * 0x2545f4914f6cdd1d, 0x0123456789abcdef)).verdict ==
        Verdict::sat);
  CHECK(solve("inversion", eq(field(0, 16) * 0x1234567 - 1, Value{77} << 100)).verdict ==
        Verdict::sat);
}

TEST_CASE_FIXTURE(Alone, "inversion undoes a product that a compiler has turned into shifts") {
  for (const unsigned size : {4U, 8U}) {
    const Expr x = field(0, size);
    for (const Expr mixed : {x + shl(x, 1), shl(x, 5) - x, shl(x + shl(x, 2), 1), x ^ shl(x, 13)}) {
      Evaluator wanted(path.seed());
      wanted.assign({{0, 0x9d}, {1, 0x3c}, {2, 0x5b}, {size - 1, 0x7a}});
      CHECK(solve("inversion", eq(mixed, wanted.value(mixed))).verdict == Verdict::sat);
    }
  }
}

TEST_CASE_FIXTURE(Trace, "a phase that would go on for ever ends when it is told to stop") {
  FuzzyOptions options{.max_evaluations = UINT64_MAX / 2};
  options.phases = {{"endless", [](Search& search) {
                       while (!search.finished()) search.charge(1000);
                     }}};
  int polls = 0;
  options.stop_when([&] { return ++polls > 5; });
  const Expr goal = eq(field(0, 4) * field(4, 4), 0x12345677);
  CHECK(FuzzySat(path, options).solve(goal).verdict == Verdict::unknown);
  CHECK(polls > 5);
}

TEST_CASE("inversion writes a number digit by digit") {
  Alone trace{Bytes(8, '1')};
  Expr number = trace.pool.constant(0, 64);
  for (std::uint32_t i = 0; i < 8; ++i) {
    const Expr digit = trace.byte(i, 64) - '0';
    trace.assume(ule(digit, 9));
    number = number * 10 + digit;
  }
  CHECK(trace.answer("inversion", eq(number, 31337007)) ==
        Bytes{'3', '1', '3', '3', '7', '0', '0', '7'});
}

TEST_CASE("inversion spreads a sum over many bytes") {
  Alone trace{Bytes(100)};
  Expr sum = trace.pool.constant(0, 32);
  for (std::uint32_t i = 0; i < 100; ++i) sum = sum + trace.byte(i, 32);
  CHECK(trace.solve("inversion", eq(sum, 9001)).verdict == Verdict::sat);
}

TEST_CASE("inversion goes through tables of one byte") {
  Alone trace{Bytes(8, '0')};
  Expr number = trace.pool.constant(0, 32);
  for (std::uint32_t i = 0; i < 8; ++i) {
    const Expr c = trace.byte(i, 32);
    const Expr digit = ite(ule(c - '0', 9), c - '0', ite(ule(c - 'a', 5), c - 87, c.literal(99)));
    trace.assume(ne(digit, 99));
    number = shl(number, 4) + digit;
  }
  CHECK(trace.answer("inversion", eq(number, 0xc0ffee42)) ==
        Bytes{'c', '0', 'f', 'f', 'e', 'e', '4', '2'});
}

TEST_CASE("the sweep decides any goal over two bytes") {
  Alone trace{{0, 0}};
  const Expr x = trace.field(0, 2);
  CHECK(trace.solve("sweep", eq(x * x ^ x, 0xbeef * 0xbeefU ^ 0xbeef)).verdict == Verdict::sat);
  CHECK(trace.solve("sweep", eq(x * x, 2)).verdict == Verdict::unsat);
}

TEST_CASE("the multi-goal strategy pushes a whole table of ascending offsets along") {
  Alone trace{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}};
  for (std::uint32_t i = 0; i < 11; ++i) trace.assume(ult(trace.byte(i), trace.byte(i + 1)));
  CHECK(trace.answer("multi-goal", eq(trace.byte(0), 244), {"input-to-state"}) ==
        Bytes{244, 245, 246, 247, 248, 249, 250, 251, 252, 253, 254, 255});
}

TEST_CASE("local search carries a change along a chain of constraints") {
  Alone trace{Bytes(12)};
  for (std::uint32_t i = 0; i < 11; ++i) trace.assume(eq(trace.byte(i), trace.byte(i + 1)));
  CHECK(trace.answer("local-search", eq(trace.byte(0), 0x5a)) == Bytes(12, 0x5a));
}

TEST_CASE("local search keeps to the values that the path allows a byte") {
  Alone trace{{0, 0}};
  trace.assume(eq(trace.byte(0) & 3, 0) & ult(trace.byte(0), 10) & ult(trace.byte(1), 4));
  const Expr sum = trace.byte(0, 32) + trace.byte(1, 32);
  CHECK(trace.answer("local-search", eq(sum, 7)) == Bytes{4, 3});
}

TEST_CASE("local search moves several fields of a variable-length code") {
  Alone trace{{0x25, 0xeb, 0x8c, 0x48, 0xff, 0x89, 0xcb, 0x85}};
  Expr bits = trace.field(0, 8);
  Expr sum = bits.literal(0);
  for (int i = 0; i < 8; ++i) {
    const Expr length = (bits & 3) + 3;
    const Expr symbol = lshr(bits, 2) & (shl(bits.literal(1), length) - 1);
    trace.follow(ugt(symbol, 28));
    sum = sum + symbol;
    bits = lshr(bits, length);
  }
  const Value bound = trace.path.seed().value(sum) + 40;
  CHECK(Seed{trace.answer("local-search", ugt(sum, bound))}.value(sum) > bound);
}

TEST_CASE("ranges settle every byte of a long comparison") {
  Alone trace{Bytes(3000)};
  Expr same = trace.pool.boolean(true);
  for (std::uint32_t i = 0; i < 3000; ++i) same = same & eq(trace.byte(i), 7);
  CHECK(trace.answer("brute-force", same) == Bytes(3000, 7));
}

TEST_CASE("the multi-goal strategy pays for each piece of a conjunction at each step") {
  Alone trace{Bytes(2000)};
  Expr same = trace.pool.boolean(true);
  for (std::uint32_t i = 0; i < 2000; ++i) same = same & eq(trace.byte(i), 7);
  std::size_t steps = 0;
  const Phase first_byte{"first-byte", [&](Search& search) {
                           ++steps;
                           search.set(search.bytes().front(), 7);
                           search.submit();
                         }};
  FuzzySat solver{trace.path, {.phases = {first_byte}, .disabled = {"ranges"}}};
  CHECK(solver.solve(same).verdict == Verdict::unknown);
  CHECK(steps < 100);
}

TEST_CASE_FIXTURE(Alone, "a user's phase is a part like any other") {
  const Phase squares{"squares", [](Search& search) {
                        for (const InputGroup& group : search.analysis().groups) {
                          for (Value root = 0; root < 1000 && !search.finished(); ++root)
                            search.propose(group, root * root);
                        }
                      }};
  const Expr x = field(0, 4);
  const Expr goal = eq(x * x * x, Value{777 * 777} * 777 * 777 * 777 * 777);
  FuzzySat solver{path, {.phases = {squares}}};
  CHECK(solver.solve(goal).verdict == Verdict::sat);
  const auto counters = solver.counters();
  CHECK(std::ranges::find(counters, "squares", &PartCounters::name)->sat == 1);
  CHECK(FuzzySat{path, {.phases = {squares}, .disabled = {"squares"}}}.solve(goal).verdict ==
        Verdict::unknown);
  CHECK_THROWS_AS((FuzzySat{path, {.disabled = {"squares"}}}), std::invalid_argument);
}

}  // namespace braid::test
