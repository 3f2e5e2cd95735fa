#include <braid/stages/detail/numbers/lengths.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include <braid/stages/detail/numbers/size_checks.hpp>

namespace braid::operands {
namespace {

// Trial changes of size. 48 is a multiple of most record sizes, and -1 passes a maximum-size check.
constexpr std::array<std::int64_t, 2> steps = {48, -1};
// Sizes to pad the input to, for a read that fails without showing how much it wanted.
constexpr std::array<std::size_t, 2> blind_sizes = {1 << 9, 1 << 13};
// A bound that is further away is mostly a limit, and an input that long is slow. So only the
// input's end is extended that far.
constexpr std::int64_t largest_growth = 1 << 16;
constexpr std::size_t max_resizings = 32;  // At each point, for each of the two purposes.
constexpr std::uint8_t filler = 'x';       // Ends neither a string nor a line.

// Adds and removes bytes just before one point of the coloured input.
class Resizer {
 public:
  Resizer(ByteView plain, Traced coloured, std::size_t point, SizeLimits limits,
          const Runner& runner)
      : plain_(plain), coloured_(coloured), point_(point), limits_(limits), runner_(runner) {
    for (const std::int64_t step : steps) measure(step);
  }

  void satisfy_checks() const {
    std::set<std::int64_t> changes;
    for (const SizeCheck& check : checks_) {
      if (changes.size() >= max_resizings) break;
      if (check.is_met() || !possible(check.shortfall) ||
          !runner_.admit({check.seen.site, check.bound})) {
        continue;
      }
      changes.insert(check.shortfall);
      if (check.seen.relation == Relation::equality) continue;
      changes.insert({check.shortfall - check.unit, check.shortfall + check.unit});
    }
    for (const std::int64_t change : changes) {
      if (change != 0 && possible(change)) runner_.submit(resized_with_field(change));
    }
  }

  void make_room_for(std::span<const Patch> patches) const {
    std::size_t left = max_resizings;
    for (const Patch& patch : patches) {
      const std::size_t size = patch.bytes.size();
      if (size == 0 || size > Field::largest_size || patch.replaced != size ||
          patch.offset + size > plain_.size()) {
        continue;
      }
      for (const std::endian order : {std::endian::little, std::endian::big}) {
        const std::optional<std::int64_t> change =
            change_for(patch.offset, Field{patch.offset, size, order}.read(coloured_.input),
                       Field{0, size, order}.read(patch.bytes));
        if (!change || !possible(*change)) continue;
        runner_.submit(resized(patch.applied_to(coloured_.input), *change));
        if (--left == 0) return;
      }
    }
  }

 private:
  void measure(std::int64_t step) {
    if (!possible(step)) return;
    std::vector<SizeCheck> found = checks_after(step);
    const auto met = std::ranges::find_if(found, &SizeCheck::is_met);
    if (!field_ && met != found.end() && runner_.admit({met->seen.site}) &&
        find_field(*met, step)) {
      // With the field updated, the run gets past that check and shows the later ones.
      std::ranges::copy(checks_after(step), std::back_inserter(found));
    }
    checks_.insert(checks_.end(), found.begin(), found.end());
  }

  [[nodiscard]] std::vector<SizeCheck> checks_after(std::int64_t step) const {
    return size_checks(coloured_.comparisons, runner_.log(resized_with_field(step)).comparisons,
                       step);
  }

  // Looks for the length field that, if updated with the size, keeps this check satisfied.
  bool find_field(const SizeCheck& met, std::int64_t step) {
    unit_ = met.unit;
    for (const Field field : length_fields(plain_, coloured_.input, met.bound)) {
      field_ = field;
      const auto seen = runner_.probe(resized_with_field(step), {met.seen.site});
      if (seen && seen->left == seen->right) return true;
    }
    field_.reset();
    return false;
  }

  // Returns the change of size to match a field's change from `old` to `now`. Some bound must be
  // the old value times a record size, or plus a header that starts at the input or at the field.
  [[nodiscard]] std::optional<std::int64_t> change_for(std::size_t offset, std::uint64_t old,
                                                       std::uint64_t now) const {
    constexpr std::uint64_t largest_part = 64;
    if (old > plain_.size() || now > limits_.largest || now == old) return std::nullopt;
    const auto change = static_cast<std::int64_t>(now - old);
    for (const SizeCheck& check : checks_) {
      const bool room_enough =
          check.seen.relation != Relation::equality && change + check.shortfall <= 0;
      const std::uint64_t header = check.bound - old;
      if ((header <= largest_part || header - offset <= largest_part) && !room_enough)
        return change * check.unit;
      if (old > 0 && check.bound > old && check.bound % old == 0 &&
          check.bound / old <= largest_part) {
        return change * static_cast<std::int64_t>(check.bound / old);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool possible(std::int64_t change) const {
    const std::size_t size = coloured_.input.size();
    const auto amount = static_cast<std::size_t>(std::abs(change));
    if (change < 0) return amount + limits_.fixed <= std::min(point_, size - 1);
    return (change <= largest_growth || point_ == size) && size + amount <= limits_.largest;
  }

  [[nodiscard]] Bytes resized(ByteView input, std::int64_t change) const {
    const auto size = static_cast<std::size_t>(std::abs(change));
    const Patch edit =
        change < 0 ? Patch{point_ - size, size, {}} : Patch{point_, 0, Bytes(size, filler)};
    return edit.applied_to(input);
  }

  [[nodiscard]] Bytes resized_with_field(std::int64_t change) const {
    Bytes input(coloured_.input.begin(), coloured_.input.end());
    if (field_)
      field_->write(input, field_->read(input) + static_cast<std::uint64_t>(change / unit_));
    return resized(input, change);
  }

  ByteView plain_;
  Traced coloured_;
  std::size_t point_;
  SizeLimits limits_;
  const Runner& runner_;
  std::vector<SizeCheck> checks_;
  std::optional<Field> field_;  // The field that states the size, if one was found.
  std::int64_t unit_ = 1;       // The bytes in one unit of that field.
};

}  // namespace

void fit_lengths(ByteView plain, Traced coloured, std::span<const Patch> patches, SizeLimits limits,
                 const Runner& runner) {
  if (plain.empty()) return;
  std::vector<std::size_t> points = {plain.size()};
  if (runner.admit(runner.goal_of_run(coloured.comparisons))) {
    std::ranges::copy_if(ends_of_free_stretches(plain, coloured.input), std::back_inserter(points),
                         [&](std::size_t point) { return point >= limits.fixed; });
    for (const std::size_t size : blind_sizes) {
      Bytes grown(plain.begin(), plain.end());
      grown.resize(std::min(size, limits.largest));
      if (grown.size() > plain.size()) runner.submit(grown);
    }
  }
  for (const std::size_t point : points) {
    const Resizer resizer(plain, coloured, point, limits, runner);
    resizer.satisfy_checks();
    resizer.make_room_for(patches);
  }
}

}  // namespace braid::operands
