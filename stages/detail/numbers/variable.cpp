#include <braid/stages/detail/numbers/variable.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <braid/stages/detail/numbers/numerals.hpp>
#include <braid/stages/detail/operands/floats.hpp>
#include <braid/stages/detail/operands/patch.hpp>

namespace braid::operands {
namespace {

std::size_t width_of(const Variable& variable) {
  return variable.base != 0 ? Field::largest_size : variable.field.size;
}

}  // namespace

Real Variable::read(ByteView input) const {
  const std::uint64_t bits = base == 0 ? field.read(input)
                             : floating
                                 ? real_in(input, field.offset).value_or(Numeral{}).value
                                 : integer_at(input, field.offset, base).value_or(Numeral{}).value;
  return floating ? real_of(bits, width_of(*this))
                  : static_cast<Real>(sign_extend(bits, width_of(*this)));
}

Bytes Variable::written(ByteView input, std::int64_t rank) const {
  const std::size_t width = width_of(*this);
  if (base != 0) {
    const std::string text =
        floating ? spell_real(real_at(rank, width), width) : spell_signed(rank, base);
    return Patch{field.offset, field.size, bytes_of(text)}.applied_to(input);
  }
  Bytes bytes(input.begin(), input.end());
  field.write(bytes,
              floating ? bits_of(real_at(rank, width), width) : static_cast<std::uint64_t>(rank));
  return bytes;
}

std::int64_t Variable::rank(Real value) const {
  const std::size_t width = width_of(*this);
  if (floating) {
    const Real largest = width == sizeof(float) ? std::numeric_limits<float>::max()
                                                : std::numeric_limits<double>::max();
    return rank_of(static_cast<double>(std::clamp(value, -largest, largest)), width);
  }
  // A field may be signed or not, so it takes the values of both.
  const Real largest = std::min<Real>(mask_of(width), 0x1p62L);
  return std::llround(std::clamp(value, -largest / 2, largest));
}

Real Variable::value(std::int64_t rank) const {
  return floating ? real_at(rank, width_of(*this)) : static_cast<Real>(rank);
}

std::vector<Variable> numerals_at(ByteView input, std::size_t offset, bool floating) {
  constexpr std::size_t longest = 24;
  const auto in_numeral = [&](std::uint8_t byte) {
    return is_digit(byte) || byte == '-' || (floating && byte == '.');
  };
  if (!in_numeral(input[offset])) return {};
  std::size_t first = offset;
  while (first > 0 && offset - first < longest && in_numeral(input[first - 1])) --first;

  // The target may start to read in the middle of a row of digits.
  std::vector<Variable> variables;
  for (; first <= offset; ++first) {
    if (const auto real = floating ? real_in(input, first) : std::nullopt) {
      variables.push_back({{first, real->size}, true, decimal});
    }
    for (const unsigned base : {decimal, hexadecimal}) {
      if (const auto integer = integer_at(input, first, base)) {
        variables.push_back({{first, integer->size}, false, base});
      }
    }
  }
  return variables;
}

std::vector<Variable> fields_at(ByteView input, std::size_t offset) {
  using Form = std::pair<std::size_t, bool>;
  std::vector<Variable> variables;
  for (const auto& [size, floating] :
       {Form{8, true}, Form{4, true}, Form{4, false}, Form{2, false}}) {
    for (std::size_t first = offset - std::min(offset, size - 1);
         first <= offset && first + size <= input.size(); ++first) {
      variables.push_back({{first, size, std::endian::little}, floating});
      variables.push_back({{first, size, std::endian::big}, floating});
    }
  }
  variables.push_back({{offset, 1}});
  // The many unaligned doubles would use up a search's runs before the few floats had any.
  std::ranges::stable_sort(variables, {}, [](const Variable& each) {
    const bool is_aligned = each.field.offset % each.field.size == 0;
    return std::pair(!each.floating, is_aligned ? 0 : each.field.size);
  });
  return variables;
}

}  // namespace braid::operands
