#include <braid/stages/detail/grey/improved/bisection.hpp>

#include <algorithm>

#include <braid/stages/detail/grey/improved/brackets.hpp>

namespace braid::grey {
namespace {

// The paper stops at 8 bytes, which is short for a string.
constexpr std::size_t longest_field = 32;
// An added byte is idle if it does not narrow the gap, which usually means that the field has
// ended. But if the operand is only a sign (-1 or 1), a byte whose right value is 0xff looks idle
// too, so a few in a row are allowed.
constexpr Wide gap_between_signs = 2;
constexpr std::size_t max_idle_bytes = 4;
// A signed field may cross the target once in its positive range and once in its negative range.
constexpr std::size_t max_crossings = 2;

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
  // Adds a less significant byte to the field. It keeps its value at both ends of the bracket, so
  // their distances need no new run. Only the last eight bytes are searched; the rest are settled.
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

std::optional<Assignment> solve_within(const Problem& problem, Bracket bracket) {
  Bisection one_byte(problem, bracket);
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

}  // namespace

std::optional<Assignment> solve_by_bisection(const Problem& problem) {
  // Any crossing gives an inequality its bound, but an equality may be met at only one of them.
  const bool equality = problem.condition.relation == Relation::equality;
  for (const Bracket& bracket : sampled_brackets(problem.condition, equality ? max_crossings : 1)) {
    if (auto found = solve_within(problem, bracket)) return found;
  }
  const std::optional<Bracket> hidden = equality ? hidden_bracket(problem) : std::nullopt;
  return hidden ? solve_within(problem, *hidden) : std::nullopt;
}

}  // namespace braid::grey
