#include <braid/solvers/fuzzy/phases/inverse.hpp>

namespace braid::solvers::detail {
namespace {

// Newton's iteration. An odd number is its own inverse modulo 8, and each step doubles the bits.
Value modular_inverse(Value odd) {
  Value inverse = odd;
  for (unsigned bits = 3; bits < max_width; bits *= 2) inverse *= 2 - odd * inverse;
  return inverse;
}

Value factor(const Equation& equation, const WrappedInterval& range) {
  const auto& [operation, unknown, current, other, result] = equation;
  if (other == 0) return current != 0 ? current : 1;
  const unsigned twos = trailing_zeros(other);
  const Value exact =
      (result >> twos) * modular_inverse(other >> twos) & ones(operation.width - twos);
  // If the modular solution is outside the range, assume that the product does not wrap.
  return range.contains(exact) && trailing_zeros(result) >= twos ? exact : result / other;
}

Value shift_count(const Equation& equation) {
  const auto& [operation, unknown, current, other, result] = equation;
  const auto miss = [&equation](Value count) {
    return circular_distance(equation.operation(equation.other, count), equation.result,
                             equation.operation.width);
  };
  Value best = current;
  for (Value count = 0; count <= operation.width && miss(best) != 0; ++count) {
    if (miss(count) < miss(best)) best = count;
  }
  return best;
}

Value shifted(const Equation& equation) {
  const auto& [operation, unknown, current, count, result] = equation;
  if (count >= operation.width) return operation.op == Op::ashr ? result : current;
  const auto bits = static_cast<unsigned>(count);
  if (operation.op == Op::shl) return result >> bits | (current & ~ones(operation.width - bits));
  return result << bits | (current & ones(bits));
}

Value divisor(const Equation& equation) {
  const auto& [operation, unknown, current, dividend, result] = equation;
  if (operation.op == Op::urem || operation.op == Op::srem) return dividend - result;
  if (result == ones(operation.width) && operation(dividend, 0) == result) return 0;
  return result == 0 ? dividend + 1 : operation(dividend, result);
}

Value dividend(const Equation& equation, const WrappedInterval& range) {
  const auto& [operation, unknown, current, divisor, result] = equation;
  if (operation.op == Op::udiv || operation.op == Op::sdiv) return result * divisor;
  const Value nearby = current - operation(current, divisor) + result;
  for (const Value candidate : {nearby, nearby - divisor, nearby + divisor}) {
    const Value masked = candidate & ones(operation.width);
    if (range.contains(masked) && operation(masked, divisor) == result) return masked;
  }
  return result;
}

Value unmasked(const Equation& equation, const WrappedInterval& range) {
  const auto& [operation, unknown, current, other, result] = equation;
  const bool is_left = unknown == 0;
  if (is_division(operation.op)) return is_left ? dividend(equation, range) : divisor(equation);
  // clang-format off
  switch (operation.op) {
    case Op::add:     return result - other;
    case Op::sub:     return is_left ? result + other : other - result;
    case Op::mul:     return factor(equation, range);
    case Op::bit_and: return result | (current & ~other);
    case Op::bit_or:  return result & (current | ~other);
    case Op::bit_xor: return result ^ other;
    default:          return is_left ? shifted(equation) : shift_count(equation);
  }
  // clang-format on
}

}  // namespace

Value invert(const Equation& equation, const WrappedInterval& range) {
  return unmasked(equation, range) & ones(equation.operation.width);
}

}  // namespace braid::solvers::detail
