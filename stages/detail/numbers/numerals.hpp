// Finds and writes numerals, which are numbers that an input spells out in digits.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::operands {

inline constexpr unsigned octal = 8;
inline constexpr unsigned decimal = 10;
inline constexpr unsigned hexadecimal = 16;

[[nodiscard]] bool is_digit(std::uint8_t byte, unsigned base = decimal);

// Writes a number in lower case, without a prefix such as 0x.
[[nodiscard]] std::string spell(std::uint64_t value, unsigned base);
[[nodiscard]] std::string spell_signed(std::int64_t value, unsigned base);
// The shortest text that gives this float or double, with an exponent only if it is extreme.
[[nodiscard]] std::string spell_real(double value, std::size_t width);

struct Numeral {
  std::uint64_t value = 0;  // In two's complement, or the bits of a double.
  std::size_t offset = 0;
  std::size_t size = 0;  // Includes any minus sign.
  unsigned base = decimal;
  bool whole = true;  // No digit adjoins it.
};

// The numeral that `text` has at this offset.
[[nodiscard]] std::optional<Numeral> integer_at(ByteView text, std::size_t offset, unsigned base);
[[nodiscard]] std::optional<Numeral> real_in(ByteView text, std::size_t offset);

// The text with zeros before its first few decimal numerals, so that each has room for 32 bits.
[[nodiscard]] Bytes with_wide_numerals(ByteView text);

class NumeralIndex {
 public:
  // A shorter numeral equals an operand by chance too often.
  static constexpr std::size_t distinctive_size = 3;

  explicit NumeralIndex(ByteView text);

  // Returns the whole numerals with this value, or else the longest parts of numerals, since a
  // field may have a fixed width. Returns none if the value occurs in too many places.
  [[nodiscard]] std::vector<Numeral> integers(std::uint64_t value, std::size_t width) const;
  [[nodiscard]] std::vector<Numeral> reals(double value) const;

 private:
  void add_parts(ByteView text, Numeral whole);

  std::vector<Numeral> integers_;  // Sorted by value.
  std::vector<Numeral> reals_;     // Those with a fraction or an exponent.
};

}  // namespace braid::operands
