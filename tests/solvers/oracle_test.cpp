// Seeded properties with Z3 as the oracle. A term is built in Z3, and simplified as it is imported.
#include <algorithm>
#include <numeric>
#include <sstream>

#include <braid/solvers/cascade.hpp>
#include <braid/solvers/expr/smtlib_writer.hpp>
#include <braid/solvers/fuzzy/intervals/ranges.hpp>
#include <braid/solvers/fuzzy/program.hpp>
#include <braid/solvers/z3/exporter.hpp>
#include <braid/solvers/z3/importer.hpp>

#include "solvers/random_terms.hpp"
#include "solvers/trace.hpp"

namespace braid::test {
namespace {

constexpr unsigned input_size = 32;

struct Oracle {
  explicit Oracle(std::uint64_t seed = 1, unsigned bytes = input_size)
      : terms(context, seed, bytes) {}

  // Both evaluators must give Z3's value, and the range must hold it.
  void check_term(const z3::expr& term, const std::vector<Bytes>& inputs) {
    INFO(term);
    const Expr e = importer.import(term);
    Seed first{inputs.front()};
    Evaluator base{first};
    std::vector<std::uint32_t> changing(input_size);
    std::iota(changing.begin(), changing.end(), 0);
    program.start(base, changing);
    REQUIRE(program.compile(e));

    const auto lane_of = [](std::size_t i) { return static_cast<unsigned>(i * 9 % 64); };
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      for (const std::uint32_t byte : changing) program.cell(byte, lane_of(i)) = inputs[i][byte];
    }
    program.run(0, program.size(), detail::batch_size);

    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Value expected = terms.evaluate(term, inputs[i]);
      Evaluator scalar{first};
      for (const std::uint32_t byte : changing) scalar.set(byte, inputs[i][byte]);
      REQUIRE(scalar.value(e) == expected);
      REQUIRE(program.value(e, lane_of(i)) == expected);
      REQUIRE(ranges.of(e).contains(expected));
    }
  }

  // Inputs whose two halves hold the operands. The first divides by zero; the second overflows.
  std::vector<Bytes> operand_pairs(unsigned width) {
    std::vector<std::array<Value, 2>> pairs{
        {terms.value(width), 0}, {sign_bit(width), ones(width)}, {ones(width), width}};
    for (int i = 0; i < 3; ++i) pairs.push_back({terms.value(width), terms.value(width)});
    std::vector<Bytes> inputs;
    for (const auto& pair : pairs) {
      Bytes& input = inputs.emplace_back();
      for (unsigned i = 0; i < input_size; ++i) {
        input.push_back(static_cast<std::uint8_t>(pair[i / 16] >> (i % 16 * 8)));
      }
    }
    return inputs;
  }

  z3::context context;
  RandomTerms terms;
  ExprPool pool;
  Z3Importer importer{context, pool};
  detail::Program program;
  Ranges ranges;
};

// A trace of random branches. Each answer is checked by Z3, on the terms as they were built.
template <Solver S>
std::array<unsigned, 3> check_trace(std::uint64_t seed, unsigned bytes, unsigned width) {
  Oracle oracle{seed, bytes};
  const Bytes input = oracle.terms.input();
  Path path{oracle.pool, input};
  S solver{path, {}};
  z3::expr so_far = oracle.context.bool_val(true);
  std::array<unsigned, 3> verdicts{};
  for (int i = 0; i < 20; ++i) {
    const z3::expr condition = oracle.terms.condition(2, width);
    const z3::expr taken = oracle.terms.evaluate(condition, input) != 0 ? condition : !condition;
    INFO("seed ", seed, ": ", !taken && so_far);
    const Answer answer = solver.solve(~oracle.importer.import(taken), Optimistic::yes);
    ++verdicts.at(static_cast<std::size_t>(answer.verdict));
    if (answer.assignment) {
      const Bytes answered = patched(input, *answer.assignment);
      REQUIRE(oracle.terms.evaluate(taken, answered) == 0);
      REQUIRE(oracle.terms.evaluate(so_far, answered) == (answer.verdict == Verdict::sat));
    }
    if (answer.verdict == Verdict::unsat) {
      z3::solver exact{oracle.context, "QF_BV"};
      exact.add(!taken && so_far);
      REQUIRE(exact.check() == z3::unsat);
    }
    REQUIRE(path.add(oracle.importer.import(taken)));
    so_far = so_far && taken;
  }
  return verdicts;
}

}  // namespace

TEST_CASE_FIXTURE(Oracle, "every operator has Z3's value at every width") {
  for (unsigned width = 1; width <= max_width; ++width) {
    const z3::expr a = terms.field(0, width);
    const z3::expr b = terms.field(16, width);
    for (unsigned op = 0; op < RandomTerms::operator_count(); ++op) {
      const z3::expr constant = terms.constant(terms.value(width), width);
      const auto inputs = operand_pairs(width);
      check_term(terms.apply(op, a, b), inputs);
      check_term(terms.apply(op, a, constant), inputs);
      check_term(terms.apply(op, constant, b), inputs);
    }
  }
}

TEST_CASE_FIXTURE(Oracle, "simplifying keeps the value of nested terms") {
  for (unsigned i = 0; i < 12'000; ++i) {
    const unsigned width = 1 + i % (i % 3 == 0 ? max_width : 12);
    const z3::expr term = i % 2 == 0 ? terms.term(width, 4) : terms.condition(3, width);
    check_term(term, {terms.input(), terms.input(), terms.input()});
  }
}

TEST_CASE("multiply-and-shift keeps its value, whether or not it is a division") {
  for (unsigned shift = 6; shift < 14; ++shift) {
    Trace trace{{0}};
    for (int magic = 2; magic < 512; ++magic) {
      const Expr x = trace.byte(0);
      const Expr as_unsigned = lshr(zero_extend(x, 32) * magic, shift);
      const Expr as_signed = ashr(sign_extend(x, 32) * magic, shift) - ashr(sign_extend(x, 32), 31);
      Evaluator evaluator{trace.path.seed()};
      for (int value = -128; value < 128; ++value) {
        evaluator.set(0, static_cast<std::uint8_t>(value));
        REQUIRE(evaluator.value(as_unsigned) == Value((value & 0xff) * magic >> shift));
        REQUIRE(to_signed(evaluator.value(as_signed), 32) ==
                (value * magic >> shift) + (value < 0));
      }
    }
  }
}

TEST_CASE_FIXTURE(Oracle, "conditions keep their value on the way out, to Z3 and to SMT-LIB") {
  detail::Z3Exporter exporter{context};
  std::ostringstream text;
  SmtLibWriter writer{text};
  std::vector<Expr> conditions;
  for (unsigned i = 0; i < 600; ++i) {
    conditions.push_back(importer.import(terms.condition(3, 1 + i % max_width)));
    writer.write(conditions.back());
  }
  const z3::expr_vector parsed = context.parse_string(text.str().c_str());
  REQUIRE(parsed.size() == conditions.size());
  for (int round = 0; round < 4; ++round) {
    Seed seed{terms.input()};
    for (int i = 0; const Expr condition : conditions) {
      REQUIRE(seed.value(importer.import(parsed[i++])) == seed.value(condition));
      REQUIRE(seed.value(importer.import(*exporter.condition(condition))) == seed.value(condition));
    }
  }
}

TEST_CASE("ranges learnt from a path hold the seed's value of every term") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    Oracle oracle{seed, 6};
    Seed input{oracle.terms.input()};
    for (unsigned i = 0; i < 20; ++i) {
      const Expr condition =
          oracle.importer.import(oracle.terms.condition(3, 1 + seed % max_width));
      const Expr taken = input.value(condition) != 0 ? condition : ~condition;
      REQUIRE(oracle.ranges.suppose(taken));
      oracle.ranges.forget();
      oracle.ranges.assume(taken);
    }
    for (ExprId id = 0; id < oracle.pool.size(); ++id) {
      REQUIRE(oracle.ranges.of(oracle.pool[id]).contains(input.value(oracle.pool[id])));
    }
  }
}

TEST_CASE_TEMPLATE("sat answers satisfy the query, and unsat is never claimed wrongly", S, FuzzySat,
                   Z3Solver, Cascade) {
  constexpr bool is_fuzzy = std::same_as<S, FuzzySat>;
  std::array<unsigned, 3> total{};
  for (unsigned seed = 0; seed < (is_fuzzy ? 96 : 12); ++seed) {
    const unsigned width = is_fuzzy && seed % 8 == 0 ? max_width : 4 + seed % 16;
    const auto verdicts = check_trace<S>(seed, width == max_width ? 2 : 2 + seed % 7, width);
    std::ranges::transform(total, verdicts, total.begin(), std::plus{});
  }
  const auto [unknown, sat, unsat] = total;
  CHECK(sat > 20);
  CHECK(unsat > 20);
  CHECK(unknown <= (is_fuzzy ? unsat / 3 : 0));
}

}  // namespace braid::test
