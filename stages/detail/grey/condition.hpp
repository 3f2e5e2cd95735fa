// A condition is one execution of a comparison that depends on the byte under the cursor. Its
// operand is the side that varies with that byte, and its target is the value of the other side.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/comparison.hpp>
#include <braid/stages/detail/field.hpp>
#include <braid/stages/grey/seed.hpp>

namespace braid::grey {

// Holds any operand, signed or not, and any difference of two.
using Wide = __int128_t;

[[nodiscard]] inline Wide number_of(std::uint64_t bits, std::size_t size, bool is_signed) {
  return is_signed ? Wide{sign_extend(bits, size)} : Wide{bits};
}

struct Sample {
  std::uint8_t value = 0;
  std::uint64_t operand = 0;
  bool holds = false;
};

struct Condition {
  CodeLocation site = 0;
  std::span<const Comparison> earlier{};  // The trace up to here.
  std::size_t width = 1;
  Relation relation = Relation::equality;
  std::uint64_t target = 0;
  bool right_varies = false;      // The operand is on the right, and the target on the left.
  bool on_path = false;           // The seed itself gets here.
  std::vector<Sample> samples{};  // Sorted by the byte's value.

  // Returns the operand in another run, adjusted so that it equals the target exactly when the two
  // sides are equal. If both sides vary, the target is 0 and the operand is their difference.
  [[nodiscard]] std::uint64_t operand_of(const Comparison& seen) const {
    return ((right_varies ? seen.right - seen.left : seen.left - seen.right) + target) &
           mask_of(width);
  }
};

// A condition to be solved, with the seed and a way to run the target.
struct Problem {
  const Condition& condition;
  ByteView seed;
  Cursor cursor;
  std::size_t max_size;

  // Runs an input as far as the condition, or a later repetition of its site, and gives the operand
  // there. Nothing if the run does not get that far.
  std::function<std::optional<std::uint64_t>(const Bytes&, std::uint32_t repetition)> probe;

  // Makes an input at least `size` bytes long, with zeros. Returns false if that is too long.
  [[nodiscard]] bool grow(Bytes& input, std::size_t size) const {
    if (size > input.size() && size <= max_size) input.resize(size);
    return size <= input.size();
  }
};

}  // namespace braid::grey
