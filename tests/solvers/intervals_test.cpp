// Wrapped intervals and inverses against `Operation`, which oracle_test.cpp holds to Z3.
#include <doctest/doctest.h>

#include <braid/solvers/fuzzy/intervals/byte_set.hpp>
#include <braid/solvers/fuzzy/intervals/transfer.hpp>
#include <braid/solvers/fuzzy/phases/inverse.hpp>

#include "solvers/random_terms.hpp"

namespace braid::test {
namespace {

using namespace solvers;

struct Sampler {
  unsigned below(unsigned limit) { return static_cast<unsigned>(random() % limit); }

  WrappedInterval around(Value member, unsigned width) {
    const auto reach = [&] { return below(3) == 0 ? 0 : random_value(random, width) >> below(2); };
    const Value down = reach();
    const Value up = reach();
    const WrappedInterval arc{member - down, member + up, width};
    return arc.contains(member) ? arc : WrappedInterval::full(width);
  }

  // The operator at this width, and the widths of its operands.
  std::pair<Operation, std::array<unsigned, 3>> shape(Op op, unsigned width) {
    std::array<unsigned, 3> in{width, width, width};
    unsigned out = is_comparison(op) ? 1 : width;
    const unsigned cut = below(width);
    if (op == Op::extract) out = 1 + below(width - cut);
    if (op == Op::zero_extend || op == Op::sign_extend) in[0] = width - cut;
    if (op == Op::concat) in = {1 + cut % (width - 1), width - 1 - cut % (width - 1), 1};
    if (op == Op::ite) in[0] = 1;
    const auto narrow = [](unsigned x) { return static_cast<std::uint8_t>(x); };
    return {{op, narrow(out), narrow(in[0]), narrow(op == Op::extract ? cut : 0)}, in};
  }

  void check_transfer(Op op, unsigned width) {
    const auto [operation, widths] = shape(op, width);
    std::array<Value, 3> values{};
    detail::OperandRanges ranges;
    for (unsigned i = 0; i < arity(op); ++i) {
      values[i] = random_value(random, widths[i]);
      ranges[i] = around(values[i], widths[i]);
    }
    const Value result = operation(values[0], values[1], values[2]);
    REQUIRE(detail::forward(operation, ranges).contains(result));
    for (unsigned i = 0; i < arity(op); ++i) {
      const auto allowed = detail::backward(operation, ranges, i, around(result, operation.width));
      REQUIRE(allowed);
      REQUIRE(allowed->width() == widths[i]);
      REQUIRE(allowed->contains(values[i]));
    }
  }

  std::mt19937_64 random{1};
};

std::vector<WrappedInterval> all_intervals(unsigned width) {
  std::vector<WrappedInterval> all;
  for (Value ends = 0; ends <= ones(2 * width); ++ends)
    all.emplace_back(ends >> width, ends, width);
  return all;
}

}  // namespace

TEST_CASE("intersection and hull lose no value, and disjoint intervals are seen to be") {
  for (const WrappedInterval& a : all_intervals(4)) {
    for (const WrappedInterval& b : all_intervals(4)) {
      const auto common = a.intersect(b);
      bool overlap = false;
      for (Value v = 0; v < 16; ++v) {
        overlap = overlap || (a.contains(v) && b.contains(v));
        if (a.contains(v) && b.contains(v)) REQUIRE((common && common->contains(v)));
        if (a.contains(v) || b.contains(v)) REQUIRE(a.hull(b).contains(v));
      }
      REQUIRE(common.has_value() == overlap);
    }
  }
}

TEST_CASE_FIXTURE(Sampler, "intervals are sound both ways for every operator at every width") {
  for (unsigned width = 1; width <= max_width; ++width) {
    for (auto code = static_cast<int>(Op::bit_not); code <= static_cast<int>(Op::ite); ++code) {
      const auto op = static_cast<Op>(code);
      INFO("operator ", code, ", width ", width);
      if (op == Op::concat && width == 1) continue;
      const bool is_edge = width <= 8 || width == max_width;
      for (int i = 0; i < (is_edge ? 5000 : 300); ++i) check_transfer(op, width);
    }
  }
}

TEST_CASE_FIXTURE(Sampler, "inverses are exact wherever a solution exists") {
  for (unsigned round = 0; round < 100 * max_width; ++round) {
    const unsigned width = 1 + round % max_width;
    for (const Op op : {Op::add, Op::sub, Op::mul, Op::bit_and, Op::bit_or, Op::bit_xor, Op::shl,
                        Op::lshr, Op::ashr, Op::udiv, Op::urem}) {
      const Operation operation = shape(op, width).first;
      const unsigned unknown = is_division(op) ? 0 : below(2);
      const Value other = random_value(random, width);
      const auto apply = [&](Value x) {
        return unknown == 0 ? operation(x, other) : operation(other, x);
      };
      const Value result = apply(random_value(random, width));
      const Value found =
          detail::invert({operation, unknown, random_value(random, width), other, result},
                         WrappedInterval::full(width));
      INFO("operator ", static_cast<int>(op), ", width ", width, ", operand ", unknown);
      REQUIRE(apply(found) == result);
    }
  }
}

TEST_CASE("a byte set made from an interval has just its values") {
  for (const WrappedInterval& interval : all_intervals(8)) {
    const ByteSet set{interval};
    REQUIRE(set.size() == interval.span() + 1);
    REQUIRE(set.hull() == interval);
  }
}

}  // namespace braid::test
