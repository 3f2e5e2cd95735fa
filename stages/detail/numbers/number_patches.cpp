#include <braid/stages/detail/numbers/number_patches.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_set>

#include <braid/stages/detail/field.hpp>
#include <braid/stages/detail/numbers/numerals.hpp>
#include <braid/stages/detail/operands/floats.hpp>

namespace braid::operands {
namespace {

constexpr std::size_t max_distinct_comparisons = 8192;
// Among thousands of operands, some equal a numeral by chance.
constexpr std::size_t max_guesses = 8;

// Adds patches of both kinds: those that move the bytes after the numeral, and those that do not.
void add_patches(std::vector<Patch>& patches, Numeral numeral, const std::string& text) {
  const auto overwrite = [&](const std::string& bytes) {
    patches.push_back({numeral.offset, bytes.size(), bytes_of(bytes)});
  };
  if (numeral.whole) patches.push_back({numeral.offset, numeral.size, bytes_of(text)});
  if (!numeral.whole || text.size() != numeral.size) overwrite(text + ' ');
  std::string padded = text;
  if (text.size() < numeral.size) {
    padded.insert(text.starts_with('-') ? 1 : 0, numeral.size - text.size(), '0');
  }
  overwrite(padded);
}

class NumeralPatcher {
 public:
  NumeralPatcher(ByteView text, ByteView other) : index_(text), text_(text), other_(other) {}

  [[nodiscard]] std::vector<Patch> integer_patches(const Aligned& pair, Side side) {
    const Comparison& one = *pair.one;
    std::vector<Patch> patches;
    for (const Numeral& numeral : index_.integers(one.*side, one.width)) {
      if (!confirmed(numeral, pair, side)) {
        if (guesses_left_ == 0 || !pair.is_first_or_last() || !plausible(numeral, pair, side))
          continue;
        --guesses_left_;
      }
      for (const int step : {0, 1, -1}) {
        const std::uint64_t wanted =
            (one.*opposite(side) + static_cast<std::uint64_t>(step)) & mask_of(one.width);
        add_patches(patches, numeral, spell(wanted, numeral.base));
        if (const std::int64_t value = sign_extend(wanted, one.width); value < 0) {
          add_patches(patches, numeral, spell_signed(value, numeral.base));
        }
        if (one.relation == Relation::equality) break;
      }
    }
    return patches;
  }

  [[nodiscard]] std::vector<Patch> real_patches(const Aligned& pair, Side side) const {
    const Comparison& one = *pair.one;
    const double wanted = real_of(one.*opposite(side), one.width);
    std::vector<Patch> patches;
    if (!std::isfinite(wanted)) return patches;
    for (const Numeral& numeral : index_.reals(real_of(one.*side, one.width))) {
      if (numeral.size < NumeralIndex::distinctive_size && !pair.varies(side)) continue;
      for (const int step : {0, 1, -1}) {
        const double near = real_at(rank_of(wanted, one.width) + step, one.width);
        add_patches(patches, numeral, spell_real(near, one.width));
      }
    }
    return patches;
  }

 private:
  // Whether the operand differs between the two runs, and equals this numeral in both.
  [[nodiscard]] bool confirmed(const Numeral& numeral, const Aligned& pair, Side side) const {
    const ByteView text =
        numeral.whole ? other_
                      : other_.first(std::min(other_.size(), numeral.offset + numeral.size));
    const auto changed = integer_at(text, numeral.offset, numeral.base);
    return pair.varies(side) && changed &&
           (changed->value & mask_of(pair.one->width)) == pair.other->*side;
  }

  // Whether the numeral is long enough to be distinctive, and changed exactly if the operand did.
  [[nodiscard]] bool plausible(const Numeral& numeral, const Aligned& pair, Side side) const {
    if (numeral.size < NumeralIndex::distinctive_size) return false;
    if (pair.other == pair.one || numeral.offset + numeral.size > other_.size()) return true;
    return pair.varies(side) != std::ranges::equal(text_.subspan(numeral.offset, numeral.size),
                                                   other_.subspan(numeral.offset, numeral.size));
  }

  NumeralIndex index_;
  ByteView text_;
  ByteView other_;
  std::size_t guesses_left_ = max_guesses;
};

}  // namespace

std::vector<Proposal> number_patches(Traced text, Traced other) {
  NumeralPatcher patcher(text.input, other.input);
  std::vector<Proposal> proposals;
  std::unordered_set<std::uint64_t> seen;
  // Start from the last comparison, which is the likeliest to have ended the run.
  const std::vector<Aligned> pairs = align(text.comparisons, other.comparisons);
  for (const Aligned& pair : pairs | std::views::reverse) {
    const Comparison& one = *pair.one;
    const bool solved = one.relation == Relation::equality && one.left == one.right;
    if (solved || one.relation == Relation::truncation) continue;
    if (!seen.insert(mix(one.site, mix(one.left, one.right))).second) continue;
    for (const Side side : {&Comparison::left, &Comparison::right}) {
      // A side that stays the same, while the other changes, is the constant.
      if (!pair.varies(side) && pair.varies(opposite(side))) continue;
      std::vector<Patch> patches = one.of_integers() ? patcher.integer_patches(pair, side)
                                                     : patcher.real_patches(pair, side);
      if (patches.empty()) continue;
      proposals.push_back({{one.site, one.*opposite(side)}, std::move(patches)});
    }
    if (seen.size() == max_distinct_comparisons) break;
  }
  return proposals;
}

}  // namespace braid::operands
