// Bit-vector values of 1 to 128 bits. A value does not carry its width; its bits above that width
// are always zero.
#pragma once

#include <bit>
#include <cstdint>

namespace braid::solvers {

using Value = __uint128_t;
using SignedValue = __int128_t;

// The widest expression: an SSE register, or the product of two 64-bit words.
inline constexpr unsigned max_width = 128;

// The value whose low `width` bits are set.
[[nodiscard]] constexpr Value ones(unsigned width) {
  return width >= max_width ? ~Value{0} : (Value{1} << width) - 1;
}

[[nodiscard]] constexpr Value sign_bit(unsigned width) { return Value{1} << (width - 1); }

[[nodiscard]] constexpr SignedValue to_signed(Value value, unsigned width) {
  return static_cast<SignedValue>((value ^ sign_bit(width)) - sign_bit(width));
}

[[nodiscard]] constexpr Value from_signed(SignedValue value, unsigned width) {
  return static_cast<Value>(value) & ones(width);
}

// The position of the highest set bit, plus one.
[[nodiscard]] constexpr unsigned bit_length(Value value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  const auto low = static_cast<std::uint64_t>(value);
  return static_cast<unsigned>(high != 0 ? 128 - std::countl_zero(high)
                                         : 64 - std::countl_zero(low));
}

// The position of the lowest set bit, or 128 for zero.
[[nodiscard]] constexpr unsigned trailing_zeros(Value value) {
  return value == 0 ? max_width : bit_length(value & -value) - 1;
}

[[nodiscard]] constexpr bool is_power_of_two(Value value) {
  return value != 0 && (value & (value - 1)) == 0;
}

// How far apart two values are on the circle of `width`-bit numbers, the shorter way round.
[[nodiscard]] constexpr Value circular_distance(Value a, Value b, unsigned width) {
  const Value up = (a - b) & ones(width);
  const Value down = (b - a) & ones(width);
  return up < down ? up : down;
}

}  // namespace braid::solvers
