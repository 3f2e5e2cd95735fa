// Seeded random Z3 terms over a few input bytes, and Z3's own evaluation of them.
#pragma once

#include <random>
#include <span>
#include <vector>

#include <z3++.h>

#include <braid/solvers/expr/value.hpp>

namespace braid::test {

// Often an edge: zero, a power of two or its neighbour, a mask, a small number or its negation.
[[nodiscard]] solvers::Value random_value(std::mt19937_64& random, unsigned width);

class RandomTerms {
 public:
  RandomTerms(z3::context& context, std::uint64_t seed, unsigned bytes)
      : context_(context), random_(seed), bytes_(bytes) {}

  // Every QF_BV operator, each in a form that takes two terms of one width and gives that width.
  [[nodiscard]] static unsigned operator_count();
  [[nodiscard]] z3::expr apply(unsigned which, const z3::expr& a, const z3::expr& b);

  [[nodiscard]] z3::expr term(unsigned width, unsigned depth);
  [[nodiscard]] z3::expr condition(unsigned depth, unsigned max_width);
  // Consecutive bytes from `first`, little-endian, cut to `width` bits.
  [[nodiscard]] z3::expr field(unsigned first, unsigned width);
  [[nodiscard]] z3::expr constant(solvers::Value value, unsigned width);

  [[nodiscard]] std::vector<std::uint8_t> input();
  [[nodiscard]] solvers::Value evaluate(const z3::expr& e, std::span<const std::uint8_t> input);

  [[nodiscard]] unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }
  [[nodiscard]] solvers::Value value(unsigned width) { return random_value(random_, width); }

 private:
  [[nodiscard]] z3::expr byte(unsigned index);
  [[nodiscard]] z3::expr compare(unsigned which, const z3::expr& a, const z3::expr& b);
  [[nodiscard]] z3::expr layout(unsigned width, unsigned depth);

  z3::context& context_;
  std::mt19937_64 random_;
  unsigned bytes_;
  std::vector<z3::expr> recent_;  // Reused, since many rewrites need a term to appear twice.
};

}  // namespace braid::test
