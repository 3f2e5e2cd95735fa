// Wrapped intervals (Navas et al., APLAS 2012): arcs on the circle of w-bit numbers. An arc may
// cross zero or the sign boundary, so one type serves signed and unsigned comparisons alike.
//
// An interval is never empty. Where a result is not one arc, it is an arc that covers the result.
#pragma once

#include <optional>

#include <braid/solvers/expr/value.hpp>

namespace braid::solvers {

class WrappedInterval {
 public:
  WrappedInterval() = default;
  // Counts upwards from `first` to `last`, through zero if `last` is the smaller.
  WrappedInterval(Value first, Value last, unsigned width)
      : first_(first & ones(width)), span_((last - first) & ones(width)), width_(width) {
    if (is_full()) first_ = 0;
  }

  [[nodiscard]] static WrappedInterval full(unsigned width) { return {0, ones(width), width}; }
  [[nodiscard]] static WrappedInterval of(Value value, unsigned width) {
    return {value, value, width};
  }

  [[nodiscard]] unsigned width() const { return width_; }
  [[nodiscard]] Value first() const { return first_; }
  [[nodiscard]] Value last() const { return (first_ + span_) & ones(width_); }
  // One less than the number of values, since that number itself might not fit in a Value.
  [[nodiscard]] Value span() const { return span_; }

  [[nodiscard]] bool is_full() const { return span_ == ones(width_); }
  [[nodiscard]] bool is_single() const { return span_ == 0; }
  [[nodiscard]] bool contains(Value value) const {
    return ((value - first_) & ones(width_)) <= span_;
  }
  [[nodiscard]] bool covers(const WrappedInterval& inner) const;

  // These three treat the members as unsigned numbers.
  [[nodiscard]] bool wraps() const { return last() < first_; }
  [[nodiscard]] Value min() const { return wraps() ? 0 : first_; }
  [[nodiscard]] Value max() const { return wraps() ? ones(width_) : last(); }

  // The member that is closest to `value` on the circle.
  [[nodiscard]] Value nearest(Value value) const;

  // The values in both intervals, or nothing if there is none.
  [[nodiscard]] std::optional<WrappedInterval> intersect(const WrappedInterval& other) const;
  // The shortest arc that covers both.
  [[nodiscard]] WrappedInterval hull(const WrappedInterval& other) const;

  // Each of these returns an interval that covers the results of the operation on all members.
  [[nodiscard]] WrappedInterval operator+(const WrappedInterval& other) const;
  [[nodiscard]] WrappedInterval operator-(const WrappedInterval& other) const {
    return *this + -other;
  }
  [[nodiscard]] WrappedInterval operator-() const { return {-last(), -first_, width_}; }
  [[nodiscard]] WrappedInterval operator~() const { return {~last(), ~first_, width_}; }
  [[nodiscard]] WrappedInterval times(Value factor) const;
  [[nodiscard]] WrappedInterval extract(unsigned low_bit, unsigned width) const;
  // Flips the sign bit, which turns signed order into unsigned order and back.
  [[nodiscard]] WrappedInterval biased() const { return *this + of(sign_bit(width_), width_); }

  bool operator==(const WrappedInterval&) const = default;

 private:
  Value first_ = 0;
  Value span_ = 0;
  unsigned width_ = 1;
};

}  // namespace braid::solvers
