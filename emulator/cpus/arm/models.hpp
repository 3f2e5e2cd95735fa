// The models of ARM's and AArch64's helpers, by family. Each function returns nothing for a helper
// that is not of its family.
#pragma once

#include <braid/emulator/tracer/helpers/helper_call.hpp>

namespace braid::runtime::tracer::arm {

// Helpers whose lanes are packed into integer operands.
[[nodiscard]] std::optional<HelperModel> packed_model(std::string_view name);

// Helpers whose lanes are in the vector registers.
[[nodiscard]] std::optional<HelperModel> vector_model(std::string_view name);

inline constexpr unsigned neon_size = 16;

[[nodiscard]] Term reverse_bits(Term a);

// Clamps the signed value `a` to `length` bits, plus a sign bit if `to_signed`.
[[nodiscard]] Term saturate(Term a, unsigned length, bool to_signed);

// Shifts left by the low byte of `count`, or right if that byte is negative.
[[nodiscard]] Term shift_either_way(Term a, Term count, bool is_signed);

// The byte that `index` chooses in a table that is made of vector registers.
[[nodiscard]] Term look_up(const std::function<Term(unsigned)>& entry, unsigned size, Term index,
                           Term otherwise);

[[nodiscard]] inline Address vector_registers() {
  return bridge_guest_address(bridge_cpu_state() + bridge_vector_state_offset());
}

}  // namespace braid::runtime::tracer::arm
