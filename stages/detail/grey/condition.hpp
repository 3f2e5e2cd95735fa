// A condition is one execution of a comparison that depends on the byte under the cursor. Its
// operand is the side that varies with that byte, and its target is the value of the other side.
#pragma once

#include <algorithm>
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

  // How far an operand is above the target.
  [[nodiscard]] Wide distance(std::uint64_t operand, bool is_signed) const {
    return number_of(operand, width, is_signed) - number_of(target, width, is_signed);
  }

  // The values of `is_signed` with which the operands can be read. An equality allows both.
  [[nodiscard]] std::vector<bool> signednesses() const {
    if (relation == Relation::equality) return {false, true};
    return {relation == Relation::signed_order};
  }
};

// A condition to be solved, with the seed and a way to run the target.
struct Problem {
  const Condition& condition;
  ByteView seed;
  Cursor cursor;
  std::size_t max_size;  // The seed may grow up to this. In the paper it never does.

  // Runs an input as far as the condition, or a later repetition of its site, and gives the operand
  // there. Nothing if the run does not get that far.
  std::function<std::optional<std::uint64_t>(const Bytes&, std::uint32_t repetition)> probe;

  // The sample that stands for the seed. If the seed does not get here, any other will do.
  [[nodiscard]] Sample own_sample() const {
    const auto own = std::ranges::find(condition.samples, seed[cursor.offset], &Sample::value);
    return own == condition.samples.end() ? condition.samples.front() : *own;
  }

  [[nodiscard]] bool seed_meets_equality() const {
    const Sample own = own_sample();
    return condition.relation == Relation::equality && own.value == seed[cursor.offset] &&
           own.operand == condition.target;
  }

  // For an inequality: 1 if the operand must rise above the target to take it the other way, and -1
  // if it must fall below.
  [[nodiscard]] int other_side() const {
    const Sample own = own_sample();
    const bool is_signed = condition.relation == Relation::signed_order;
    const Wide own_distance = condition.distance(own.operand, is_signed);
    if (own_distance != 0) return own_distance < 0 ? 1 : -1;
    // The log does not tell < from <=, but a sample off the bound does.
    for (const Sample sample : condition.samples) {
      const Wide distance = condition.distance(sample.operand, is_signed);
      if (distance != 0) return (distance > 0) == (sample.holds == own.holds) ? -1 : 1;
    }
    return 1;
  }

  // Makes an input at least `size` bytes long, with zeros. Returns false if that is too long.
  [[nodiscard]] bool grow(Bytes& input, std::size_t size) const {
    if (size > input.size() && size <= max_size) input.resize(size);
    return size <= input.size();
  }
};

}  // namespace braid::grey
