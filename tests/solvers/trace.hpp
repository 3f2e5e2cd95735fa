// A pool, a seed and a path, with short names for the bytes and fields that tests are written in.
#pragma once

#include <vector>

#include <doctest/doctest.h>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/expr/path.hpp>

namespace braid::test {

using namespace solvers;
using Bytes = std::vector<std::uint8_t>;

struct Trace {
  explicit Trace(const Bytes& seed = Bytes(16)) : path(pool, seed) {}

  Expr byte(std::uint32_t index, unsigned width = 8) {
    return zero_extend(pool.input(index), width);
  }

  // `size` bytes from `first`, little-endian.
  Expr field(std::uint32_t first, unsigned size) {
    return size == 1 ? byte(first) : concat(byte(first + size - 1), field(first, size - 1));
  }

  void assume(Expr condition) { REQUIRE(path.add(condition)); }

  // Adds whichever of the condition and its negation the seed satisfies.
  void follow(Expr condition) {
    assume(path.seed().value(condition) != 0 ? condition : ~condition);
  }

  Bytes input(const Assignment& assignment) { return patched(path.seed().bytes(), assignment); }

  ExprPool pool;
  Path path;
};

}  // namespace braid::test
