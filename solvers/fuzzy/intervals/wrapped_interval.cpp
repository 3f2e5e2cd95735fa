#include <braid/solvers/fuzzy/intervals/wrapped_interval.hpp>

namespace braid::solvers {

bool WrappedInterval::covers(const WrappedInterval& inner) const {
  const Value offset = (inner.first_ - first_) & ones(width_);
  return is_full() || (offset <= span_ && inner.span_ <= span_ - offset);
}

Value WrappedInterval::nearest(Value value) const {
  if (contains(value)) return value & ones(width_);
  return circular_distance(value, first_, width_) <= circular_distance(value, last(), width_)
             ? first_
             : last();
}

std::optional<WrappedInterval> WrappedInterval::intersect(const WrappedInterval& other) const {
  if (other.covers(*this)) return *this;
  if (covers(other)) return other;
  const bool starts_in_other = other.contains(first_);
  const bool other_starts_here = contains(other.first_);
  // Arcs that overlap at both ends have two pieces in common, and each arc covers both pieces.
  if (starts_in_other && other_starts_here) return span_ <= other.span_ ? *this : other;
  if (starts_in_other) return WrappedInterval{first_, other.last(), width_};
  if (other_starts_here) return WrappedInterval{other.first_, last(), width_};
  return {};
}

WrappedInterval WrappedInterval::hull(const WrappedInterval& other) const {
  WrappedInterval best = full(width_);
  for (const WrappedInterval& arc : {*this, other, WrappedInterval{first_, other.last(), width_},
                                     WrappedInterval{other.first_, last(), width_}}) {
    if (arc.span_ < best.span_ && arc.covers(*this) && arc.covers(other)) best = arc;
  }
  return best;
}

WrappedInterval WrappedInterval::operator+(const WrappedInterval& other) const {
  if (other.span_ > ones(width_) - span_) return full(width_);
  return {first_ + other.first_, last() + other.last(), width_};
}

WrappedInterval WrappedInterval::times(Value factor) const {
  const bool negative = to_signed(factor, width_) < 0;
  const Value magnitude = negative ? -factor & ones(width_) : factor;
  Value span = 0;
  if (__builtin_mul_overflow(span_, magnitude, &span) || span > ones(width_)) return full(width_);
  const WrappedInterval product{first_ * magnitude, first_ * magnitude + span, width_};
  return negative ? -product : product;
}

WrappedInterval WrappedInterval::extract(unsigned low_bit, unsigned width) const {
  const Value carry = low_bit == 0 ? 0 : ((first_ & ones(low_bit)) + (span_ & ones(low_bit)));
  const Value span = (span_ >> low_bit) + (carry >> low_bit);
  if (span > ones(width)) return full(width);
  return {first_ >> low_bit, (first_ >> low_bit) + span, width};
}

}  // namespace braid::solvers
