// The models of ARM's and AArch64's helpers, by family. Each gives nothing for a name that is not
// one of its own.
#pragma once

#include <braid/emulator/tracer/helpers/helper_call.hpp>

namespace braid::runtime::tracer::arm {

// Lanes that are packed into numbers.
[[nodiscard]] std::optional<HelperModel> packed_model(std::string_view name);

// Lanes in the vector registers.
[[nodiscard]] std::optional<HelperModel> vector_model(std::string_view name);

inline constexpr unsigned neon_size = 16;

[[nodiscard]] Term reverse_bits(Term a);

// The nearest value to a signed one that has `length` bits, besides a sign if it is to have one.
[[nodiscard]] Term saturate(Term a, unsigned length, bool to_signed);

// Left by the low byte of `count`, or right if that is negative.
[[nodiscard]] Term shift_either_way(Term a, Term count, bool is_signed);

// The byte that `index` chooses in a table that is made of vector registers.
[[nodiscard]] Term look_up(const std::function<Term(unsigned)>& entry, unsigned size, Term index,
                           Term otherwise);

[[nodiscard]] inline Address vector_registers() {
  return bridge_guest_address(bridge_cpu_state() + bridge_vector_state_offset());
}

}  // namespace braid::runtime::tracer::arm
