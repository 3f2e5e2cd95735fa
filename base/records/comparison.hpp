// The records of the comparison observer. Plain data, because the emulator writes them directly.
#pragma once

#include <array>
#include <cstdint>

namespace braid {

// A place in the target's code: a hash of the module's name above an offset in its file. It is the
// same whatever the load address, the process or the machine.
using CodeLocation = std::uint64_t;

// The relation that was tested by the branch, conditional move or set that used a comparison.
enum class Relation : std::uint8_t {
  equality,
  signed_order,
  unsigned_order,
  // The operands are the bits of two floats or two doubles. The site is that of the comparison
  // itself, so the tested relation is unknown. It is recorded as holding if the left one is less.
  floating,
  // No comparison: `left`, the bits of a float or a double, was converted to an integer.
  truncation,
};

// One comparison that a branch, a conditional move or a set consumed. A test of a single value,
// such as `test eax, eax` or the flags of an addition, is a comparison of that value with zero.
struct Comparison {
  CodeLocation site;   // Of the consuming instruction.
  std::uint64_t left;  // Both operands are zero-extended from `width`.
  std::uint64_t right;
  std::uint8_t width;  // 1, 2, 4 or 8 bytes.
  Relation relation;
  bool holds;  // Whether the instruction's condition was true.

  [[nodiscard]] bool of_integers() const { return relation < Relation::floating; }
};

// What the first two arguments of a call pointed to, if both were readable. This captures memcmp,
// strcmp and their relatives without needing a symbol, along with other calls.
struct CallOperands {
  static constexpr std::size_t capacity = 32;

  struct Operand {
    std::array<std::uint8_t, capacity> bytes;
    std::uint8_t size;  // Below the capacity only where readable memory ends.
    bool constant;      // It lies in read-only memory.
  };

  CodeLocation site;  // Of the call's return address.
  Operand left;
  Operand right;
  std::uint64_t third_argument;  // The length, for the functions that take one.
};

}  // namespace braid
