#include <braid/stages/grey/monotonic.hpp>

#include <algorithm>

namespace braid::grey {
namespace {

constexpr std::uint64_t byte_values = 256;
// The paper stops at 8 bytes, which is short for a string.
constexpr std::size_t longest_field = 32;
// A byte that changes nothing is outside the field. But if only the sign is seen, so that the gap
// is always from -1 to 1, a byte that belongs at 0xff looks the same, and a few in a row are
// allowed.
constexpr Wide gap_between_signs = 2;
constexpr std::size_t max_idle_bytes = 4;

// How far an operand is past the target, in the order in which it grows with the field.
struct Scale {
  const Condition* condition;
  bool is_signed;
  int sign;

  [[nodiscard]] Wide distance(std::uint64_t operand) const {
    return sign * (number_of(operand, condition->width, is_signed) -
                   number_of(condition->target, condition->width, is_signed));
  }
};

struct Point {
  std::uint64_t value;
  Wide distance;
};

// The target lies between two values of the field: `low` falls short, and `high` does not.
struct Bracket {
  Scale scale;
  Point low;
  Point high;
};

// What lies past 0xff in the top byte, where the lower bytes can still go. A signed field goes on
// to 0. For an unsigned one the last slope is carried on, doubled in case the curve bends upwards.
Point beyond(std::span<const Point> points) {
  const Point last = points.back();
  const Point previous = points[points.size() - 2];
  const Wide slope = (last.distance - previous.distance) / (last.value - previous.value);
  const Wide onwards = last.distance + 2 * slope;
  return {byte_values,
          points.front().value == 0 ? std::max(onwards, points.front().distance) : onwards};
}

std::optional<Bracket> bracket_on(Scale scale, bool look_beyond) {
  std::vector<Point> points;
  points.reserve(scale.condition->samples.size() + 1);
  for (const Sample sample : scale.condition->samples) {
    points.push_back({sample.value, scale.distance(sample.operand)});
  }
  if (look_beyond && points.back().value == byte_values - 1) points.push_back(beyond(points));

  for (std::size_t index = 1; index < points.size(); ++index) {
    const Point low = points[index - 1];
    const Point high = points[index];
    if (low.distance >= 0 || high.distance <= 0) continue;
    // The function may overflow or turn far from here, so one more sample is evidence enough.
    if ((index >= 2 && points[index - 2].distance <= low.distance) ||
        (index + 1 < points.size() && points[index + 1].distance >= high.distance)) {
      return Bracket{scale, low, high};
    }
  }
  return std::nullopt;
}

std::optional<Bracket> find_bracket(const Condition& condition, bool look_beyond) {
  for (const bool is_signed : {false, true}) {
    if (condition.relation == (is_signed ? Relation::unsigned_order : Relation::signed_order)) {
      continue;
    }
    for (const int sign : {1, -1}) {
      if (const auto bracket = bracket_on({&condition, is_signed, sign}, look_beyond))
        return bracket;
    }
  }
  return std::nullopt;
}

class Bisection {
 public:
  Bisection(const Problem& problem, Bracket bracket)
      : problem_(&problem),
        bracket_(bracket),
        input_(problem.seed.begin(), problem.seed.end()),
        field_{problem.cursor.offset} {}

  // Returns false if the operand turns out not to be monotonic, or is no longer reached.
  bool close_gap() {
    auto& [scale, low, high] = bracket_;
    while (!met() && high.value - low.value > 1) {
      const std::uint64_t middle = low.value + (high.value - low.value) / 2;
      field_.write(input_, middle);
      const auto operand = problem_->probe(input_, 0);
      if (!operand) return false;
      const Wide distance = scale.distance(*operand);
      if (distance < low.distance || distance > high.distance) return false;
      (distance < 0 ? low : high) = {middle, distance};
    }
    return true;
  }

  // Grows the field for as long as that helps.
  void refine(Direction direction) {
    const std::size_t patience = gap() == gap_between_signs ? max_idle_bytes : 0;
    for (std::size_t size = 2, idle = 0; size <= longest_field && idle <= patience; ++size) {
      Bisection finer = *this;
      if (met() || !finer.widen(direction, size) || !finer.close_gap()) return;
      const bool carried = finer.bracket_.high.value % byte_values == 0;
      idle = carried && finer.gap() == gap() ? idle + 1 : 0;
      *this = std::move(finer);
    }
  }

  [[nodiscard]] bool met() const { return bracket_.high.distance == 0; }
  [[nodiscard]] Wide gap() const { return bracket_.high.distance - bracket_.low.distance; }

  [[nodiscard]] Assignment result() const {
    Assignment assignment{input_, field_};
    field_.write(assignment.input, bracket_.high.value);
    return assignment;
  }

 private:
  // The new byte keeps its value at both ends, so their distances are known without a run. Only the
  // last eight bytes are searched; by then the earlier ones are settled.
  bool widen(Direction direction, std::size_t size) {
    field_.write(input_, bracket_.low.value);
    const auto whole = field_from(problem_->cursor.offset, direction, size, true);
    if (!whole || !problem_->grow(input_, whole->end())) return false;
    field_ = {whole->offset, std::min(size, Field::largest_size), whole->order};
    if (direction == Direction::right) field_.offset = whole->end() - field_.size;
    bracket_.low.value = field_.read(input_);
    bracket_.high.value = bracket_.low.value + byte_values;
    return true;
  }

  const Problem* problem_;
  Bracket bracket_;
  Bytes input_;
  Field field_;
};

}  // namespace

std::optional<Assignment> solve_monotonic(const Problem& problem) {
  std::optional<Bracket> bracket = find_bracket(problem.condition, false);
  if (!bracket) bracket = find_bracket(problem.condition, true);
  if (!bracket) return std::nullopt;
  Bisection one_byte(problem, *bracket);
  if (!one_byte.close_gap()) return std::nullopt;

  Bisection best = one_byte;
  for (const Direction direction : {Direction::right, Direction::left}) {
    Bisection wider = one_byte;
    wider.refine(direction);
    if (wider.met()) return wider.result();
    if (wider.gap() < best.gap()) best = std::move(wider);
  }
  if (problem.condition.relation == Relation::equality) return std::nullopt;
  return best.result();
}

}  // namespace braid::grey
