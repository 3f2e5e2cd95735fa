#include <braid/stages/detail/grey/path_constraint.hpp>

#include <algorithm>

namespace braid::grey {
namespace {

constexpr std::uint8_t most_positive = 0x7f;
constexpr std::uint8_t most_negative = 0x80;

std::uint8_t top_byte(Field field, std::uint64_t value) {
  return static_cast<std::uint8_t>(value >> 8 * (field.size - 1));
}

}  // namespace

std::optional<ByteInterval> ByteInterval::intersect(ByteInterval other) const {
  const ByteInterval both{std::max(low, other.low), std::min(high, other.high)};
  return both.low <= both.high ? std::optional(both) : std::nullopt;
}

PathConstraint PathConstraint::equal(ByteView input, std::size_t offset, std::size_t end) {
  PathConstraint constraint;
  for (; offset < end; ++offset) constraint.narrow(offset, {input[offset], input[offset]});
  return constraint;
}

// A signed range that takes in zero is two intervals of bytes, so it is left unconstrained.

PathConstraint PathConstraint::at_most(Field field, std::uint64_t bound, bool is_signed) {
  const std::uint8_t top = top_byte(field, bound);
  PathConstraint constraint;
  if (is_signed && top <= most_positive) return constraint;
  constraint.narrow(field.position_of(field.size - 1),
                    {is_signed ? most_negative : ByteInterval{}.low, top});
  return constraint;
}

PathConstraint PathConstraint::at_least(Field field, std::uint64_t bound, bool is_signed) {
  const std::uint8_t top = top_byte(field, bound);
  PathConstraint constraint;
  if (is_signed && top >= most_negative) return constraint;
  constraint.narrow(field.position_of(field.size - 1),
                    {top, is_signed ? most_positive : ByteInterval{}.high});
  return constraint;
}

std::optional<ByteInterval> PathConstraint::at(std::size_t offset) const {
  const auto found = std::ranges::lower_bound(bounds_, offset, {}, &Bound::offset);
  if (found == bounds_.end() || found->offset != offset) return std::nullopt;
  return found->interval;
}

void PathConstraint::conjoin(const PathConstraint& newer) {
  for (const Bound& bound : newer.bounds_) narrow(bound.offset, bound.interval);
}

void PathConstraint::relax_for(ByteView input) {
  std::erase_if(bounds_, [&](const Bound& bound) {
    return bound.offset >= input.size() || !bound.interval.contains(input[bound.offset]);
  });
}

void PathConstraint::narrow(std::size_t offset, ByteInterval interval) {
  const auto found = std::ranges::lower_bound(bounds_, offset, {}, &Bound::offset);
  if (found != bounds_.end() && found->offset == offset) {
    found->interval = found->interval.intersect(interval).value_or(interval);
  } else {
    bounds_.insert(found, {static_cast<std::uint32_t>(offset), interval});
  }
}

}  // namespace braid::grey
