#include <braid/stages/detail/checksums/checksum.hpp>

#include <algorithm>
#include <array>
#include <cctype>

#include <braid/observers/call_text.hpp>
#include <braid/stages/detail/field.hpp>
#include <braid/stages/detail/numbers/numerals.hpp>

namespace braid::operands {
namespace {

constexpr std::size_t max_places = 3;
constexpr std::size_t max_ends = 32;

Bytes form_of(const Checksum& checksum, std::uint64_t value) {
  if (checksum.form == Checksum::Form::numeral) return bytes_of(spell(value, checksum.base));
  Bytes bytes(checksum.size);
  Field{0, checksum.size, checksum.order}.write(bytes, value);
  return bytes;
}

std::array<std::int64_t, 2> names_of_end(std::size_t end, std::size_t input_size) {
  return {static_cast<std::int64_t>(end), static_cast<std::int64_t>(end - input_size)};
}

// Replaces a numeral, keeping its letter case and, if the new value fits, its width.
Patch numeral_repair(ByteView input, std::size_t begin, std::size_t end, Bytes digits) {
  while (end - begin < digits.size() && begin > 0 && input[begin - 1] == '0') --begin;
  if (digits.size() < end - begin) digits.insert(digits.begin(), end - begin - digits.size(), '0');
  if (std::ranges::none_of(input.subspan(begin, end - begin), ::islower)) {
    std::ranges::transform(digits, digits.begin(), ::toupper);
  }
  return {begin, end - begin, std::move(digits)};
}

}  // namespace

std::vector<Check> Checksum::checks_in(const Log& log) const {
  std::vector<Check> checks;
  const auto add = [&](Bytes left, Bytes right) {
    if (!stored_is_left) left.swap(right);
    checks.push_back({std::move(left), std::move(right)});
  };
  if (form == Form::block) {
    const auto block = [this](const CallOperands::Operand& operand) {
      const ByteView bytes = bytes_in(operand).first(std::min(size, bytes_in(operand).size()));
      return Bytes(bytes.begin(), bytes.end());
    };
    for (const CallOperands& call : log.calls) {
      if (call.site == site) add(block(call.left), block(call.right));
    }
  } else {
    for (const Comparison& each : log.comparisons) {
      if (each.site == site) add(form_of(*this, each.left), form_of(*this, each.right));
    }
  }
  return checks;
}

std::vector<Patch> Checksum::repairs(ByteView input, const Check& check) const {
  const std::size_t length = check.stored.size();
  const auto stored_until = [&](std::size_t end) {
    return std::ranges::equal(input.subspan(end - length, length), check.stored,
                              [this](std::uint8_t given, std::uint8_t stored) {
                                return (form == Form::numeral ? std::tolower(given) : given) ==
                                       stored;
                              });
  };
  std::vector<std::size_t> places;
  const auto consider = [&](std::size_t end) {
    if (end < length || end > input.size() || !stored_until(end)) return;
    if (std::ranges::find(places, end) == places.end()) places.push_back(end);
  };
  for (const std::int64_t end : ends) {
    consider(static_cast<std::size_t>(end) + (end > 0 ? 0 : input.size()));
  }
  const std::size_t familiar = places.size();
  for (std::size_t end = length; end <= input.size() && places.size() <= max_places; ++end) {
    consider(end);
  }
  // A common value, such as zero, is only looked for where the checksum has been before.
  if (places.size() > max_places) places.resize(std::min(familiar, max_places));

  std::vector<Patch> patches;
  patches.reserve(places.size());
  for (const std::size_t end : places) {
    patches.push_back(form == Form::numeral
                          ? numeral_repair(input, end - length, end, check.computed)
                          : Patch{end - length, length, check.computed});
  }
  return patches;
}

void Checksum::remember(const Patch& repair, std::size_t input_size) {
  for (const std::int64_t end : names_of_end(repair.offset + repair.replaced, input_size)) {
    std::erase(ends, end);
    ends.insert(ends.begin(), end);
  }
  ends.resize(std::min(ends.size(), max_ends));
}

}  // namespace braid::operands
