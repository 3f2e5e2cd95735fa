// The approximate path constraint (section IV-C): for each byte on its own, an interval of the
// values that are believed to keep a seed on its path.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/base/bytes.hpp>
#include <braid/stages/detail/field.hpp>

namespace braid::grey {

// Closed at both ends.
struct ByteInterval {
  std::uint8_t low = 0;
  std::uint8_t high = 0xff;

  [[nodiscard]] std::size_t size() const { return std::size_t{high} - low + 1; }
  [[nodiscard]] bool contains(std::uint8_t value) const { return low <= value && value <= high; }

  // The values in both intervals, or nothing if there is none.
  [[nodiscard]] std::optional<ByteInterval> intersect(ByteInterval other) const;

  friend bool operator==(ByteInterval, ByteInterval) = default;
};

class PathConstraint {
 public:
  // Constrains the bytes from `offset` up to `end` to the values that they have in `input`.
  [[nodiscard]] static PathConstraint equal(ByteView input, std::size_t offset, std::size_t end);

  // The field is at most, or at least, `bound`. Only its most significant byte is constrained.
  [[nodiscard]] static PathConstraint at_most(Field field, std::uint64_t bound, bool is_signed);
  [[nodiscard]] static PathConstraint at_least(Field field, std::uint64_t bound, bool is_signed);

  // Returns a byte's interval, or nothing if the byte is unconstrained.
  [[nodiscard]] std::optional<ByteInterval> at(std::size_t offset) const;

  // Adds another constraint. Both are approximate, so where they contradict, the newer one wins.
  void conjoin(const PathConstraint& newer);

  // Forgets each interval that the input lies outside.
  void relax_for(ByteView input);

  void persist(Archive& archive) { archive(bounds_); }

 private:
  struct Bound {
    std::uint32_t offset = 0;
    ByteInterval interval;

    void persist(Archive& archive) { archive(offset, interval.low, interval.high); }
  };

  void narrow(std::size_t offset, ByteInterval interval);

  std::vector<Bound> bounds_;  // Sorted by offset.
};

}  // namespace braid::grey
