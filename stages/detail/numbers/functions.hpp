// Solves comparisons whose operand is a smooth function of one number in the input, where the
// grey-box stage cannot: the arithmetic is in floating point, or the number is text.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/stages/detail/operands/alignment.hpp>
#include <braid/stages/detail/operands/patch.hpp>
#include <braid/stages/detail/operands/runner.hpp>

namespace braid::operands {

// A comparison to solve. Its solutions make the operands equal, or nearly equal on either side.
struct Equation {
  Comparison seen;
  std::uint32_t occurrence = 0;
  std::int64_t integer = 0;  // What a truncation should give.
};

// The floating-point comparisons, and the truncations whose result is compared.
[[nodiscard]] std::vector<Equation> float_equations(Trace trace);

// The comparisons of integers that respond to the value of a numeral without being equal to it.
// Makes one run, if `text` has digits that differ in `other`, and so are free to change.
[[nodiscard]] std::vector<Equation> numeral_equations(Traced text, ByteView other,
                                                      const Runner& runner);

// Submits solutions of those equations of both kinds that the runner admits. Returns how many it
// has solved, and takes its probes from `runs_left`.
std::uint64_t solve_equations(const Logged& base, ByteView other, const Runner& runner,
                              std::uint64_t& runs_left, Random& random);

}  // namespace braid::operands
