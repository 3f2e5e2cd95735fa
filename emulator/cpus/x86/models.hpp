// The models of x86's helpers, by family. Each returns nothing for a helper of another family.
#pragma once

#include <braid/emulator/tracer/helpers/helper_call.hpp>
#include <braid/emulator/tracer/helpers/recipe.hpp>

namespace braid::runtime::tracer::x86 {

// Bits of EFLAGS.
enum Flag : unsigned { carry = 0, parity = 2, adjust = 4, zero = 6, sign = 7, overflow = 11 };

[[nodiscard]] std::optional<HelperModel> flags_model(std::string_view name);

// `name` is without the suffix that gives the vectors' `size`.
[[nodiscard]] std::optional<HelperModel> shuffle_model(std::string_view name, unsigned size);
[[nodiscard]] std::optional<HelperModel> vector_arithmetic_model(std::string_view name,
                                                                 unsigned size);

// Most AVX2 instructions work separately on each half of a register, here called a block.
inline constexpr unsigned block_width = 128;

// The lane width that a mnemonic's letter b, w, d or q stands for, or 0 for any other letter.
[[nodiscard]] constexpr unsigned lane_width(char letter) {
  const std::size_t position = std::string_view("bwdq").find(letter);
  return position == std::string_view::npos ? 0 : 8U << position;
}

// A model that sets each lane of the destination to `lane(a, b, position, call)`. `a` and `b` are
// the lanes of the two sources, and are the same if there is only one.
HelperModel each_lane(
    unsigned size, unsigned sources, unsigned source_width, unsigned result_width,
    std::function<Term(const Lanes& a, const Lanes& b, unsigned position, VectorCall& call)> lane);

}  // namespace braid::runtime::tracer::x86
