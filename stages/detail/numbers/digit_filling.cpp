#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <braid/stages/detail/numbers/number_patches.hpp>
#include <braid/stages/detail/numbers/numerals.hpp>

namespace braid::operands {
namespace {

constexpr std::size_t max_filled_bytes = 512;
constexpr std::size_t max_learned_separators = 8;

struct Layout {
  std::size_t first_group;  // How many digits come before the first separator of a stretch.
  std::uint8_t separator;
};

// Digits are written in groups of five, which overflow no int. Wherever a number starts, one of the
// first two layouts gives it at least three digits. The last layout is for fixed-width fields.
constexpr std::size_t group = 5;
constexpr std::array<Layout, 5> layouts = {
    {{group, ' '}, {2, ' '}, {group, ','}, {group, '\n'}, {max_filled_bytes, ' '}}};

// Fills the bytes that colourisation changed with digits. Returns the offsets of the separators.
std::vector<std::size_t> fill(Bytes& input, ByteView coloured, Layout layout, Random& random) {
  std::vector<std::size_t> separators;
  std::size_t left = layout.first_group;
  std::size_t filled = 0;
  bool after_digit = false;
  for (std::size_t offset = 0; offset < input.size() && filled < max_filled_bytes; ++offset) {
    // An existing numeral and the byte that ends it are kept, since they may solve a comparison.
    const bool in_numeral = is_digit(input[offset], after_digit ? hexadecimal : decimal);
    if (std::exchange(after_digit, in_numeral) || in_numeral || input[offset] == coloured[offset]) {
      left = layout.first_group;
      continue;
    }
    ++filled;
    if (left-- > 0) {
      input[offset] = static_cast<std::uint8_t>(random.between('1', '7'));  // Also valid in octal.
    } else {
      input[offset] = layout.separator;
      separators.push_back(offset);
      left = group;
    }
  }
  return separators;
}

// Returns the last punctuation mark that the run compared with `separator`.
std::optional<std::uint8_t> separator_wanted(Trace trace, std::uint8_t separator) {
  for (const Comparison& each : trace | std::views::reverse) {
    if (each.relation != Relation::equality ||
        (each.left == separator) == (each.right == separator)) {
      continue;
    }
    const std::uint64_t wanted = each.left ^ each.right ^ separator;
    if (wanted > ' ' && wanted <= '~' && !is_digit(static_cast<std::uint8_t>(wanted))) {
      return static_cast<std::uint8_t>(wanted);
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Logged> fill_with_digits(ByteView plain, ByteView coloured, const Runner& runner,
                                     Random& random) {
  const auto traced = [&](const Bytes& input) { return Logged(input, runner.log(input)); };
  std::vector<Logged> all;
  for (const Layout& layout : layouts) {
    Bytes input(plain.begin(), plain.end());
    const std::vector<std::size_t> separators = fill(input, coloured, layout, random);
    if (std::ranges::equal(input, plain)) break;
    Logged& filled = all.emplace_back(traced(input));
    if (all.size() > 1) continue;
    for (const std::size_t offset : separators | std::views::take(max_learned_separators)) {
      const auto wanted = separator_wanted(filled.comparisons, layout.separator);
      if (!wanted) break;
      input[offset] = *wanted;
      Logged next = traced(input);
      if (next.comparisons.size() <= filled.comparisons.size()) break;
      filled = std::move(next);
    }
  }
  return all;
}

std::optional<Bytes> instance_of_format(std::string_view format) {
  std::string text;
  std::size_t numbers = 0;
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      text += format[at];
      continue;
    }
    const auto width = integer_at(view_of(format), at + 1, decimal);
    at = format.find_first_not_of("*0123456789hlLjzt", at + 1);
    if (at == std::string_view::npos) break;  // The log truncates a long format.
    if (std::string_view("diuoxXfegFEG").find(format[at]) != std::string_view::npos) {
      // Each number differs from the others, so that its operand can be told apart.
      const std::string_view digits = "3164275312467";
      const std::size_t size = std::min<std::size_t>(width ? width->value : group, group + 3);
      text += digits.substr(numbers++ % (group + 1), size);
    } else if (format[at] == '[') {
      const bool negated = format.substr(at + 1).starts_with('^');
      text += negated ? "w" : format.substr(at + 1, 1);
      at = std::min(format.find(']', at + 2), format.size());
    } else if (format[at] == 's' || format[at] == 'c' || format[at] == '%') {
      text += format[at] == '%' ? '%' : 'w';
    } else if (format[at] != 'n') {
      return std::nullopt;  // Flags and precisions mean that the format is for printf.
    }
  }
  if (numbers == 0) return std::nullopt;
  return bytes_of(text + '\n');
}

}  // namespace braid::operands
