#include <cmath>
#include <unordered_set>
#include <utility>

#include <braid/stages/detail/operands/alignment.hpp>
#include <braid/stages/detail/operands/field_finder.hpp>
#include <braid/stages/detail/operands/floats.hpp>
#include <braid/stages/detail/operands/patch.hpp>

namespace braid::operands {
namespace {

// Bounds the search on a long trace, which mostly repeats itself. Beyond it, only the comparisons
// that colourisation has changed are looked at, up to a few times as many.
constexpr std::size_t max_distinct_comparisons = 8192;

Patch patch(Field field, std::uint64_t value, bool is_token = false) {
  Patch patch{std::exchange(field.offset, 0), field.size, Bytes(field.size), is_token};
  field.write(patch.bytes, value);
  return patch;
}

void add_integer_patches(std::vector<Patch>& patches, const FieldFinder& finder, Operand operand,
                         bool equality, bool wanted_is_constant) {
  for (const Field field : finder.find(operand)) {
    // Havoc finds single bytes, and small numbers, by itself.
    const bool is_token = equality && wanted_is_constant && !fits(operand.wanted, 1, operand.width);
    patches.push_back(patch(field, operand.wanted, is_token));
    if (equality) continue;
    patches.push_back(patch(field, operand.wanted + 1));
    patches.push_back(patch(field, operand.wanted - 1));
  }
}

// Whatever the comparison's width, the input may hold a float, a double or an integer.
void add_float_patches(std::vector<Patch>& patches, const FieldFinder& finder, Operand operand) {
  const double plain = real_of(operand.plain, operand.width);
  const double coloured = real_of(operand.coloured, operand.width);
  const double wanted = real_of(operand.wanted, operand.width);
  if (std::isnan(wanted)) return;
  for (const std::size_t width : {sizeof(float), sizeof(double)}) {
    const std::uint64_t bits = bits_of(coloured, width);
    for (const Field field :
         finder.find({bits_of(plain, width), bits, mask_of(width) / 2, width})) {
      for (const int step : {0, 1, -1}) {
        patches.push_back(
            patch(field, bits_of(real_at(rank_of(wanted, width) + step, width), width)));
      }
    }
  }

  const auto in_range = [](double real) { return std::abs(real) < 0x1p63; };
  const auto whole = [&](double real) { return in_range(real) && std::trunc(real) == real; };
  if (!whole(plain) || !whole(coloured) || !in_range(wanted)) return;
  const auto integer = [](double real) {
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(real));
  };
  add_integer_patches(patches, finder,
                      {integer(plain), integer(coloured), integer(wanted), Field::largest_size},
                      false, false);
}

void add_proposals(std::vector<Proposal>& proposals, const FieldFinder& finder,
                   const Aligned& pair) {
  const Comparison& one = *pair.one;
  for (const Side side : {&Comparison::left, &Comparison::right}) {
    // A side that colourisation left alone, while the other changed, is the constant.
    const bool wanted_is_constant = !pair.varies(opposite(side));
    if (!pair.varies(side) && !wanted_is_constant) continue;
    const Operand operand{one.*side, pair.other->*side, one.*opposite(side), one.width};
    std::vector<Patch> patches;
    if (one.of_integers()) {
      add_integer_patches(patches, finder, operand, one.relation == Relation::equality,
                          wanted_is_constant);
    } else {
      add_float_patches(patches, finder, operand);
    }
    const bool is_guess = !pair.varies(side) && operand.plain <= UINT8_MAX;
    if (!patches.empty())
      proposals.push_back({{one.site, operand.wanted}, std::move(patches), is_guess});
  }
}

void add_extreme_patches(std::vector<Patch>& patches, Field field, std::uint64_t own,
                         std::uint64_t bound) {
  const std::uint64_t all = mask_of(field.size);
  const std::uint64_t sign = all / 2 + 1;
  const std::uint64_t upper_half = std::uint64_t{1} << 4 * field.size;
  // The last four look like `own` after a multiplication, or after the loss of their upper bits.
  for (const std::uint64_t value :
       {std::uint64_t{0}, std::uint64_t{1}, all, all - 1, sign - 1, sign, bound - 1, bound,
        bound + 1, own - 1, own + 1, own + sign, own + sign / 8, own + upper_half, own + 0x100}) {
    if ((value & all) != (own & all)) patches.push_back(patch(field, value));
  }
}

}  // namespace

std::vector<Proposal> extreme_patches(Traced plain, Traced coloured) {
  const FieldFinder finder(plain.input, coloured.input);
  std::vector<Proposal> proposals;
  for (const Aligned& pair : align(plain.comparisons, coloured.comparisons)) {
    const Comparison& one = *pair.one;
    if (!pair.is_first_or_last() || !one.of_integers()) continue;
    Proposal proposal{{one.site, 0}, {}};
    for (const Side side : {&Comparison::left, &Comparison::right}) {
      if (!pair.varies(side) && pair.varies(opposite(side))) continue;
      for (const Field field : finder.find({one.*side, pair.other->*side, one.*side, one.width})) {
        // A byte that is tested for equality is a character or a tag.
        if (field.size > 1 || one.relation != Relation::equality)
          add_extreme_patches(proposal.patches, field, one.*side, one.*opposite(side));
      }
    }
    if (!proposal.patches.empty()) proposals.push_back(std::move(proposal));
  }
  return proposals;
}

std::vector<Proposal> integer_patches(Traced plain, Traced coloured) {
  const FieldFinder finder(plain.input, coloured.input);
  std::vector<Proposal> proposals;
  std::unordered_set<std::uint64_t> seen;
  for (const Aligned& pair : align(plain.comparisons, coloured.comparisons)) {
    const Comparison& one = *pair.one;
    const Comparison& other = *pair.other;
    const bool equality = one.relation == Relation::equality;
    if ((equality && one.left == one.right) || one.relation == Relation::truncation) continue;
    const bool varies = pair.varies(&Comparison::left) || pair.varies(&Comparison::right);
    if (seen.size() >= max_distinct_comparisons && !varies) continue;
    if (seen.insert(mix(mix(one.site, other.left ^ other.right), mix(one.left, one.right))).second)
      add_proposals(proposals, finder, pair);
    if (seen.size() == 4 * max_distinct_comparisons) break;
  }
  return proposals;
}

}  // namespace braid::operands
