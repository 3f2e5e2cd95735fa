#include <algorithm>
#include <unordered_set>
#include <utility>

#include <braid/stages/field.hpp>
#include <braid/stages/operands/pair_index.hpp>
#include <braid/stages/operands/patch.hpp>

namespace braid::operands {
namespace {

// An operand that is in more places than this is a common value, and says nothing.
constexpr std::size_t max_places = 8;
// Bounds the search on a long trace, which mostly repeats itself.
constexpr std::size_t max_distinct_comparisons = 8192;

// One side of a comparison in both runs, and the other side.
struct Operand {
  std::uint64_t plain;
  std::uint64_t coloured;
  std::uint64_t wanted;
  bool wanted_is_constant;
};

// Whether a value of `width` bytes could have been loaded from `size` bytes.
bool fits(std::uint64_t value, std::size_t size, std::size_t width) {
  const auto extended = static_cast<std::uint64_t>(sign_extend(value, size)) & mask_of(width);
  return value <= mask_of(size) || value == extended;
}

class Matcher {
 public:
  Matcher(ByteView plain, ByteView coloured)
      : plain_(plain), coloured_(coloured), index_(plain, coloured) {}

  [[nodiscard]] std::vector<Patch> patches(const Comparison& comparison, Operand operand) const {
    const std::size_t width = std::clamp<std::size_t>(comparison.width, 1, Field::largest_size);
    std::vector<Patch> patches;
    for (const Field field : places(operand, width)) {
      // Havoc finds single bytes, and small numbers, by itself.
      const bool is_token = operand.wanted_is_constant && !fits(operand.wanted, 1, width) &&
                            comparison.relation == Relation::equality;
      patches.push_back(patch(field, operand.wanted, is_token));
      if (comparison.relation == Relation::equality) continue;
      patches.push_back(patch(field, operand.wanted + 1, false));
      patches.push_back(patch(field, operand.wanted - 1, false));
    }
    return patches;
  }

 private:
  static Patch patch(Field field, std::uint64_t value, bool is_token) {
    Patch patch{std::exchange(field.offset, 0), field.size, Bytes(field.size), is_token};
    field.write(patch.bytes, value);
    return patch;
  }

  // The widest fields that hold the operand, since a narrower one is then just a part of them.
  [[nodiscard]] std::vector<Field> places(Operand operand, std::size_t width) const {
    std::vector<Field> fields;
    for (std::size_t size = width; size > 0 && fields.empty(); --size) {
      if (!fits(operand.plain, size, width) || !fits(operand.coloured, size, width) ||
          !fits(operand.wanted, size, width)) {
        break;
      }
      for (const std::size_t lowest : index_.offsets(static_cast<std::uint8_t>(operand.plain),
                                                     static_cast<std::uint8_t>(operand.coloured))) {
        const Field little{lowest, size, std::endian::little};
        const Field big{lowest + 1 - size, size, std::endian::big};
        if (holds(little, operand)) fields.push_back(little);
        if (size > 1 && lowest + 1 >= size && holds(big, operand)) fields.push_back(big);
        if (fields.size() > max_places) return {};
      }
    }
    return fields;
  }

  [[nodiscard]] bool holds(Field field, Operand operand) const {
    const std::uint64_t mask = mask_of(field.size);
    return field.end() <= plain_.size() && field.read(coloured_) == (operand.coloured & mask) &&
           field.read(plain_) == (operand.plain & mask);
  }

  ByteView plain_;
  ByteView coloured_;
  PairIndex index_;
};

}  // namespace

std::vector<Proposal> integer_patches(Traced plain, Traced coloured) {
  const Matcher matcher(plain.input, coloured.input);
  std::vector<Proposal> proposals;
  std::unordered_set<std::uint64_t> seen;
  const std::size_t length = std::min(plain.comparisons.size(), coloured.comparisons.size());
  for (std::size_t index = 0; index < length && seen.size() < max_distinct_comparisons; ++index) {
    const Comparison& one = plain.comparisons[index];
    // Equal paths can still differ in a loop's count. From there on, only the plain run is known.
    const bool in_step = coloured.comparisons[index].site == one.site;
    const Comparison& other = in_step ? coloured.comparisons[index] : one;
    if (one.left == one.right && one.relation == Relation::equality) continue;
    if (!seen.insert(mix(mix(one.site, other.left ^ other.right), mix(one.left, one.right)))
             .second) {
      continue;
    }
    for (const Operand operand :
         {Operand{one.left, other.left, one.right, one.right == other.right},
          Operand{one.right, other.right, one.left, one.left == other.left}}) {
      // A side that colourisation left alone, while the other changed, is the constant.
      if (operand.plain == operand.coloured && !operand.wanted_is_constant) continue;
      std::vector<Patch> patches = matcher.patches(one, operand);
      if (!patches.empty()) proposals.push_back({{one.site, operand.wanted}, std::move(patches)});
    }
  }
  return proposals;
}

}  // namespace braid::operands
