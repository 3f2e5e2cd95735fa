#include <algorithm>
#include <array>
#include <cmath>

#include <braid/stages/detail/field.hpp>
#include <braid/stages/detail/numbers/functions.hpp>
#include <braid/stages/detail/numbers/numerals.hpp>
#include <braid/stages/detail/operands/floats.hpp>

namespace braid::operands {
namespace {

// Adds an equation for each integer that a float's truncation is compared with soon afterwards.
void add_truncation(std::vector<Equation>& equations, const Aligned& truncation, Trace later) {
  constexpr std::size_t soon = 4;
  const double real = real_of(truncation.one->left, truncation.one->width);
  if (!(std::abs(real) < 0x1p63)) return;
  const auto result = static_cast<std::int64_t>(real);
  for (const Comparison& each : later.first(std::min(later.size(), soon))) {
    const std::int64_t left = sign_extend(each.left, each.width);
    const std::int64_t right = sign_extend(each.right, each.width);
    if (!each.of_integers() || (left == result) == (right == result)) continue;
    equations.push_back({*truncation.one, truncation.occurrence, left == result ? right : left});
  }
}

// Whether the operand is a single digit, as a character or as its value.
bool is_unparsed(std::uint64_t operand) {
  return operand < decimal || (operand <= 0xff && is_digit(static_cast<std::uint8_t>(operand)));
}

bool lies_in(ByteView input, std::uint64_t operand, std::size_t width) {
  Bytes bytes(width);
  return std::ranges::any_of(std::array{std::endian::little, std::endian::big}, [&](auto order) {
    Field{0, width, order}.write(bytes, operand);
    return !std::ranges::search(input, bytes).empty();
  });
}

}  // namespace

std::vector<Equation> float_equations(Trace trace) {
  std::vector<Equation> equations;
  if (std::ranges::all_of(trace, &Comparison::of_integers)) return equations;
  for (const Aligned& each : align(trace, {})) {
    if (!each.is_first_or_last()) continue;
    if (each.one->relation == Relation::floating) {
      equations.push_back({*each.one, each.occurrence});
    } else if (each.one->relation == Relation::truncation) {
      add_truncation(equations, each, {each.one + 1, trace.data() + trace.size()});
    }
  }
  return equations;
}

std::vector<Equation> numeral_equations(Traced text, ByteView other, const Runner& runner) {
  Bytes nudged(text.input.begin(), text.input.end());
  for (std::size_t offset = 0; offset < nudged.size(); ++offset) {
    if (!is_digit(nudged[offset]) || nudged[offset] == other[offset]) continue;
    // The other input's digit is known to keep the path.
    nudged[offset] = is_digit(other[offset]) ? other[offset] : nudged[offset] ^ 1U;
  }
  if (std::ranges::equal(nudged, text.input)) return {};

  const NumeralIndex numerals(text.input);
  std::vector<Equation> equations;
  for (const Aligned& pair : align(text.comparisons, runner.log(nudged).comparisons)) {
    const Comparison& one = *pair.one;
    if (!pair.is_first_or_last() || !one.of_integers() || one.width < sizeof(int) ||
        pair.varies(&Comparison::left) == pair.varies(&Comparison::right)) {
      continue;
    }
    const std::uint64_t operand = pair.varies(&Comparison::left) ? one.left : one.right;
    if (!is_unparsed(operand) && numerals.integers(operand, one.width).empty() &&
        !lies_in(text.input, operand, one.width)) {
      equations.push_back({one, pair.occurrence});
    }
  }
  // In a binary format many operands respond to bytes that only happen to be digits.
  constexpr std::ptrdiff_t most = 3;
  if (std::ssize(equations) > most) equations.erase(equations.begin(), equations.end() - most);
  return equations;
}

}  // namespace braid::operands
