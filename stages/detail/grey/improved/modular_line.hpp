// Linear relations between a byte and an operand, modulo 2^width. The paper solves over the
// integers, but the target's arithmetic wraps.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <braid/stages/detail/grey/condition.hpp>

namespace braid::grey {

// Each step adds `run` to the input and `rise` to the operand: the slope is an exact fraction.
struct ModularLine {
  Sample origin;
  Wide rise = 1;
  Wide run = 1;
  std::size_t width = 1;

  [[nodiscard]] std::uint64_t operand_after(Wide steps) const {
    const auto change = static_cast<std::uint64_t>(rise) * static_cast<std::uint64_t>(steps);
    return (origin.operand + change) & mask_of(width);
  }

  [[nodiscard]] bool has_unit_slope() const { return run == 1 && (rise == 1 || rise == -1); }
};

// Fits a sloping line through three neighbouring samples, as close as possible to the value `near`.
// Other samples may be off the line, for example where a signed byte turns negative.
[[nodiscard]] std::optional<ModularLine> fit_line(const Condition& condition, std::uint8_t near);

// The fewest steps, forwards and backwards, after which the operand is the target. It may wrap any
// number of times on the way. The shorter comes first.
[[nodiscard]] std::vector<Wide> solve_equality(const ModularLine& line, std::uint64_t target);

// The steps that bring the operand as close to the target as they can without passing it: directly,
// and then the other way round, through a wrap.
[[nodiscard]] std::vector<Wide> solve_inequality(const ModularLine& line, std::uint64_t target,
                                                 bool is_signed);

}  // namespace braid::grey
