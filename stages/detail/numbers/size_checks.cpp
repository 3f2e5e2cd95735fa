#include <braid/stages/detail/numbers/size_checks.hpp>

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace braid::operands {

std::vector<SizeCheck> size_checks(Trace before, Trace after, std::int64_t step) {
  constexpr std::int64_t bits_per_byte = 8;
  constexpr std::int64_t farthest = std::int64_t{1} << 32;
  std::vector<SizeCheck> found;
  for (const Aligned& pair : align(before, after)) {
    const Comparison& one = *pair.one;
    if (!pair.is_first_or_last() || !one.of_integers() ||
        pair.varies(&Comparison::left) == pair.varies(&Comparison::right)) {
      continue;
    }
    const Side side = pair.varies(&Comparison::left) ? &Comparison::left : &Comparison::right;
    const std::int64_t change = sign_extend(pair.other->*side - one.*side, one.width);
    const std::int64_t distance = sign_extend(one.*opposite(side) - one.*side, one.width);
    // The operand must count records, bytes or bits.
    if (change == 0 || change < -farthest || distance < -farthest || distance > farthest ||
        (step % change != 0 && change != step * bits_per_byte)) {
      continue;
    }
    found.push_back({one, one.*opposite(side), distance * step / change,
                     std::max<std::int64_t>(std::abs(step / change), 1)});
  }
  return found;
}

std::vector<Field> length_fields(ByteView plain, ByteView coloured, std::uint64_t length) {
  constexpr std::uint64_t largest_header = 32;
  constexpr std::size_t most = 4;
  std::vector<Field> fields;
  const auto error = [&](Field field) {
    const std::uint64_t value = field.read(coloured);
    return std::max(value, length) - std::min(value, length);
  };
  for (const std::size_t size : {4U, 2U, 1U}) {
    for (std::size_t offset = 0; offset + size <= plain.size(); ++offset) {
      for (const std::endian order : {std::endian::little, std::endian::big}) {
        const Field field{offset, size, order};
        if (error(field) <= largest_header && field.read(plain) == field.read(coloured)) {
          fields.push_back(field);
        }
        if (size == 1) break;
      }
    }
  }
  std::ranges::stable_sort(fields, {}, [&](Field field) { return error(field) != 0; });
  fields.resize(std::min(fields.size(), most));
  return fields;
}

std::vector<std::size_t> ends_of_free_stretches(ByteView plain, ByteView coloured) {
  constexpr std::size_t most = 3;
  std::vector<std::pair<std::size_t, std::size_t>> stretches;
  std::size_t length = 0;
  for (std::size_t offset = 0; offset < plain.size(); ++offset) {
    if (plain[offset] != coloured[offset]) {
      ++length;
    } else if (length > 0) {
      stretches.emplace_back(length, offset);
      length = 0;
    }
  }
  std::ranges::sort(stretches, std::greater{});
  const auto ends = stretches | std::views::take(most) | std::views::values;
  return {ends.begin(), ends.end()};
}

}  // namespace braid::operands
