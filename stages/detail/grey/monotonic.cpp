#include <braid/stages/detail/grey/monotonic.hpp>

#include <algorithm>
#include <functional>

namespace braid::grey {
namespace {

bool is_monotonic(const Condition& condition, bool is_signed) {
  const auto distance = [&](Sample sample) {
    return condition.distance(sample.operand, is_signed);
  };
  return std::ranges::is_sorted(condition.samples, std::less{}, distance) ||
         std::ranges::is_sorted(condition.samples, std::greater{}, distance);
}

// Keeps two values of a field, of which exactly one takes the operand beyond the target.
class BinarySearch {
 public:
  BinarySearch(const Problem& problem, bool is_signed)
      : problem_(&problem),
        is_signed_(is_signed),
        is_equality_(problem.condition.relation == Relation::equality),
        side_(is_equality_ ? 1 : problem.other_side()),
        tried_{Bytes(problem.seed.begin(), problem.seed.end()), {problem.cursor.offset}} {}

  // Starts between two neighbouring samples. Returns false if all are on one side.
  bool start() {
    const std::vector<Sample>& samples = problem_->condition.samples;
    const auto low = std::ranges::adjacent_find(
        samples, std::not_equal_to{}, [this](Sample sample) { return is_beyond(sample.operand); });
    if (low == samples.end()) return false;
    low_ = low[0].value;
    high_ = low[1].value;
    high_is_beyond_ = is_beyond(low[1].operand);
    return true;
  }

  // Goes on until the two values are neighbours, or an equality is met. Returns false if a run does
  // not reach the condition.
  bool narrow() {
    while (!met_ && high_ - low_ > 1) {
      const std::uint64_t middle = low_ + (high_ - low_) / 2;
      tried_.field.write(tried_.input, middle);
      const auto operand = problem_->probe(tried_.input, 0);
      if (!operand) return false;
      met_ = is_equality_ && *operand == problem_->condition.target;
      (is_beyond(*operand) == high_is_beyond_ ? high_ : low_) = middle;
    }
    return true;
  }

  // Adds a less significant byte: 0x42 and 0x43 become 0x4200 and 0x4300, if the seed has 0 there.
  bool widen(Direction direction) {
    const auto wider = field_from(problem_->cursor.offset, direction, tried_.field.size + 1, true);
    if (!wider || wider->size > Field::largest_size ||
        !problem_->grow(tried_.input, wider->end())) {
      return false;
    }
    const std::uint8_t added = tried_.input[wider->position_of(0)];
    low_ = low_ << 8 | added;
    high_ = high_ << 8 | added;
    tried_.field = *wider;
    return true;
  }

  // What a finished search has found.
  std::optional<Penetration> result() {
    if (is_equality_) return met_ ? std::optional(Penetration{tried_}) : std::nullopt;
    tried_.field.write(tried_.input, high_is_beyond_ ? high_ : low_);
    return Penetration{tried_, high_is_beyond_ ? 1 : -1};
  }

 private:
  [[nodiscard]] bool is_beyond(std::uint64_t operand) const {
    return side_ * problem_->condition.distance(operand, is_signed_) > 0;
  }

  const Problem* problem_;
  bool is_signed_;
  bool is_equality_;
  int side_;
  Assignment tried_;
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
  bool high_is_beyond_ = false;
  bool met_ = false;
};

std::optional<Penetration> search_fields(BinarySearch one_byte) {
  if (!one_byte.narrow()) return std::nullopt;
  if (auto found = one_byte.result()) return found;
  for (const Direction direction : {Direction::right, Direction::left}) {
    for (BinarySearch wider = one_byte; wider.widen(direction) && wider.narrow();) {
      if (auto found = wider.result()) return found;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Penetration> solve_monotonic(const Problem& problem) {
  const Condition& condition = problem.condition;
  const bool spawn_has_met =
      condition.relation == Relation::equality &&
      std::ranges::count(condition.samples, condition.target, &Sample::operand) > 0;
  if (spawn_has_met) return std::nullopt;
  for (const bool is_signed : condition.signednesses()) {
    BinarySearch search(problem, is_signed);
    if (is_monotonic(condition, is_signed) && search.start()) return search_fields(search);
  }
  return std::nullopt;
}

}  // namespace braid::grey
