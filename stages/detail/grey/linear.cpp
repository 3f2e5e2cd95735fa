#include <braid/stages/detail/grey/linear.hpp>

#include <numeric>
#include <set>
#include <utility>

namespace braid::grey {
namespace {

Wide divide_down(Wide dividend, Wide positive) {
  return dividend / positive - (dividend % positive < 0 ? 1 : 0);
}

// Solves for the operand to meet the target, if `side` is 0, or else to be just on that side of it.
std::optional<Penetration> solve_line(const Problem& problem, const Line& line, bool is_signed,
                                      int side) {
  const Condition& condition = problem.condition;
  const Wide gap = -condition.distance(line.origin.operand, is_signed);
  const int slope_sign = line.rise > 0 ? 1 : -1;
  const int onwards = side * slope_sign;
  if (side == 0 && gap % line.rise != 0) return std::nullopt;
  const Wide steps =
      side == 0 ? gap / line.rise : onwards * (divide_down(side * gap, slope_sign * line.rise) + 1);

  for (const Field field : seven_fields(problem.cursor.offset)) {
    Assignment tried{Bytes(problem.seed.begin(), problem.seed.end()), field};
    tried.input[problem.cursor.offset] = line.origin.value;
    if (!problem.grow(tried.input, field.end())) continue;
    const auto fits = [&](bool as_signed) {
      tried.is_signed = as_signed;
      return add_to_field(tried.input, field, steps * line.run, as_signed);
    };
    if (!fits(is_signed) && !fits(!is_signed)) continue;
    const auto operand = problem.probe(tried.input, 0);
    if (!operand) continue;
    const Wide distance = condition.distance(*operand, is_signed);
    if (side == 0 ? distance == 0 : side * distance > 0) return {{std::move(tried), onwards}};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Line> find_line(const Condition& condition, bool is_signed) {
  const std::vector<Sample>& samples = condition.samples;
  for (auto origin = samples.begin(); origin != samples.end(); ++origin) {
    std::set<std::pair<Wide, int>> slopes;
    for (auto other = origin + 1; other != samples.end(); ++other) {
      const Wide rise = condition.distance(other->operand, is_signed) -
                        condition.distance(origin->operand, is_signed);
      const int run = other->value - origin->value;
      const int divisor = std::gcd(static_cast<int>(rise % run), run);
      if (rise != 0 && !slopes.emplace(rise / divisor, run / divisor).second) {
        return Line{*origin, rise / divisor, run / divisor};
      }
    }
  }
  return std::nullopt;
}

std::optional<Penetration> solve_linear(const Problem& problem) {
  const Condition& condition = problem.condition;
  const int side = condition.relation == Relation::equality ? 0 : problem.other_side();
  std::optional<Wide> last_gap;
  for (const bool is_signed : condition.signednesses()) {
    const std::optional<Line> line = find_line(condition, is_signed);
    if (!line) continue;
    // Mostly both readings give one equation.
    const Wide gap = condition.distance(line->origin.operand, is_signed);
    if (std::exchange(last_gap, gap) == gap) continue;
    if (auto found = solve_line(problem, *line, is_signed, side)) return found;
  }
  return std::nullopt;
}

}  // namespace braid::grey
