// Finds the fields that an operand may have been loaded from.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/stages/detail/field.hpp>
#include <braid/stages/detail/operands/pair_index.hpp>

namespace braid::operands {

// One side of a comparison in the plain and the coloured run, and a value that it should take.
struct Operand {
  std::uint64_t plain;
  std::uint64_t coloured;
  std::uint64_t wanted;
  std::size_t width;
};

// Whether a value of `width` bytes could have been loaded from `size` bytes.
[[nodiscard]] bool fits(std::uint64_t value, std::size_t size, std::size_t width);

class FieldFinder {
 public:
  FieldFinder(ByteView plain, ByteView coloured)
      : plain_(plain), coloured_(coloured), index_(plain, coloured) {}

  // Returns the widest fields that hold the operand in both inputs; narrower ones are parts of
  // those. Returns none if the value occurs in too many places.
  [[nodiscard]] std::vector<Field> find(Operand operand) const;

 private:
  [[nodiscard]] bool holds(Field field, Operand operand) const;

  ByteView plain_;
  ByteView coloured_;
  PairIndex index_;
};

}  // namespace braid::operands
