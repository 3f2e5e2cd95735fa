#include <braid/stages/detail/numbers/numerals.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <braid/stages/detail/field.hpp>
#include <braid/stages/detail/operands/floats.hpp>

namespace braid::operands {
namespace {

constexpr std::size_t max_places = 6;
constexpr std::size_t max_integers = 1 << 14;
constexpr std::size_t max_reals = 256;
constexpr std::size_t longest_part = 16;

unsigned value_of(std::uint8_t byte) {
  if (byte >= '0' && byte <= '9') return byte - unsigned{'0'};
  const unsigned letter = (byte | 0x20U) - 'a';
  return letter < hexadecimal ? decimal + letter : hexadecimal;
}

std::string to_text(auto... value_and_format) {
  std::array<char, 80> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value_and_format...).ptr};
}

std::vector<Numeral> best_of(std::vector<Numeral> found) {
  const auto merit = [](const Numeral& each) { return each.whole ? ~std::size_t{0} : each.size; };
  if (found.empty()) return found;
  const std::size_t best = merit(std::ranges::max(found, {}, merit));
  std::erase_if(found, [&](const Numeral& each) { return merit(each) < best; });
  if (found.size() > max_places) found.clear();
  return found;
}

}  // namespace

bool is_digit(std::uint8_t byte, unsigned base) { return value_of(byte) < base; }

std::string spell(std::uint64_t value, unsigned base) {
  return to_text(value, static_cast<int>(base));
}

std::string spell_signed(std::int64_t value, unsigned base) {
  return to_text(value, static_cast<int>(base));
}

std::string spell_real(double value, std::size_t width) {
  const bool moderate = value == 0 || (std::abs(value) > 1e-9 && std::abs(value) < 1e18);
  const auto format = moderate ? std::chars_format::fixed : std::chars_format::scientific;
  return width == sizeof(float) ? to_text(static_cast<float>(value), format)
                                : to_text(value, format);
}

std::optional<Numeral> integer_at(ByteView text, std::size_t offset, unsigned base) {
  const bool negative = offset < text.size() && text[offset] == '-';
  const std::size_t first = offset + (negative ? 1 : 0);
  std::uint64_t value = 0;
  std::size_t end = first;
  for (; end < text.size() && is_digit(text[end], base); ++end) {
    value = value * base + value_of(text[end]);
  }
  if (end == first) return std::nullopt;
  return Numeral{negative ? -value : value, offset, end - offset, base};
}

std::optional<Numeral> real_in(ByteView text, std::size_t offset) {
  const std::string_view rest = text_of(text.subspan(offset));
  double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error != std::errc{}) return std::nullopt;
  return Numeral{bits_of(value, sizeof value), offset, static_cast<std::size_t>(end - rest.data())};
}

Bytes with_wide_numerals(ByteView text) {
  constexpr std::ptrdiff_t digits = 10;
  constexpr std::size_t most_zeros = 256;
  const auto is_decimal = [](std::uint8_t byte) { return is_digit(byte); };
  Bytes wide;
  for (auto rest = text.begin(); rest != text.end();) {
    const auto first = std::find_if(rest, text.end(), is_decimal);
    const auto end = std::find_if_not(first, text.end(), is_decimal);
    wide.insert(wide.end(), rest, first);
    const bool has_room = wide.size() < static_cast<std::size_t>(first - text.begin()) + most_zeros;
    if (first != end && end - first < digits && has_room)
      wide.insert(wide.end(), static_cast<std::size_t>(digits - (end - first)), '0');
    wide.insert(wide.end(), first, end);
    rest = end;
  }
  return wide;
}

NumeralIndex::NumeralIndex(ByteView text) {
  for (std::size_t offset = 0; offset < text.size() && integers_.size() < max_integers; ++offset) {
    if (text[offset] != '-' && !is_digit(text[offset], hexadecimal)) continue;
    for (const unsigned base : {decimal, hexadecimal, octal}) {
      const bool within = offset > 0 && text[offset] != '-' && is_digit(text[offset - 1], base);
      const auto whole = within ? std::nullopt : integer_at(text, offset, base);
      if (!whole) continue;
      integers_.push_back(*whole);
      if (text[offset] != '-') add_parts(text, *whole);
      if (base != decimal || reals_.size() == max_reals) continue;
      const auto real = real_in(text, offset);
      if (real && real->size > whole->size) reals_.push_back(*real);
    }
  }
  std::ranges::stable_sort(integers_, {}, &Numeral::value);
}

void NumeralIndex::add_parts(ByteView text, Numeral whole) {
  // One row of digits may fill only a quarter of the index, which leaves room for the others.
  const std::size_t limit = integers_.size() + max_integers / 4;
  const std::size_t end = whole.offset + whole.size;
  for (std::size_t first = whole.offset; first < end && integers_.size() < limit; ++first) {
    Numeral part{0, first, 0, whole.base, false};
    while (part.size < std::min(longest_part, end - first)) {
      part.value = part.value * part.base + value_of(text[first + part.size++]);
      if (part.size >= distinctive_size && part.size < whole.size && part.value != 0) {
        integers_.push_back(part);
      }
    }
  }
}

std::vector<Numeral> NumeralIndex::integers(std::uint64_t value, std::size_t width) const {
  constexpr std::ptrdiff_t hopeless = 64;
  auto equal = std::ranges::equal_range(integers_, value, {}, &Numeral::value);
  if (equal.empty()) {
    const auto extended = static_cast<std::uint64_t>(sign_extend(value, width));
    equal = std::ranges::equal_range(integers_, extended, {}, &Numeral::value);
  }
  if (std::ssize(equal) > hopeless) return {};
  return best_of({equal.begin(), equal.end()});
}

std::vector<Numeral> NumeralIndex::reals(double value) const {
  std::vector<Numeral> found;
  for (const Numeral& each : reals_) {
    const double real = real_of(each.value, sizeof real);
    // It may have been read as a float, and then widened.
    if (real == value || bits_of(real, sizeof(float)) == bits_of(value, sizeof(float))) {
      found.push_back(each);
    }
  }
  if (!found.empty() || std::trunc(value) != value || std::abs(value) >= 0x1p63) {
    return best_of(std::move(found));
  }
  found = integers(static_cast<std::uint64_t>(static_cast<std::int64_t>(value)), sizeof value);
  std::erase_if(found, [](const Numeral& each) { return each.base != decimal; });
  return found;
}

}  // namespace braid::operands
