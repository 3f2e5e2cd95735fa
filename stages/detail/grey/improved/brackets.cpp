#include <braid/stages/detail/grey/improved/brackets.hpp>

#include <algorithm>
#include <utility>

namespace braid::grey {
namespace {

std::vector<Scale> scales_of(const Condition& condition) {
  std::vector<Scale> scales;
  for (const bool is_signed : condition.signednesses()) {
    for (const int sign : {1, -1}) scales.push_back({&condition, is_signed, sign});
  }
  return scales;
}

std::vector<Point> points_on(Scale scale) {
  std::vector<Point> points;
  points.reserve(scale.condition->samples.size() + 1);
  for (const Sample sample : scale.condition->samples) {
    points.push_back({sample.value, scale.distance(sample.operand)});
  }
  return points;
}

Wide slope(Point from, Point to) { return (to.distance - from.distance) / (to.value - from.value); }

// Estimates the next point from the last slope, doubled in case the curve bends upwards.
Point step_after(Point previous, Point last) {
  return {last.value + 1, last.distance + 2 * slope(previous, last)};
}

// Estimates a point past 0xff in the field's top byte, since its lower bytes can still grow. A
// signed field wraps to 0 there.
Point beyond(std::span<const Point> points) {
  const Wide onwards = step_after(points[points.size() - 2], points.back()).distance;
  return {byte_values,
          points.front().value == 0 ? std::max(onwards, points.front().distance) : onwards};
}

std::optional<Bracket> bracket_on(Scale scale, bool look_beyond) {
  std::vector<Point> points = points_on(scale);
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

// Follows the samples while they approach the target ever faster, then probes value by value.
std::optional<Bracket> walk_on(const Problem& problem, Scale scale) {
  const std::vector<Point> points = points_on(scale);
  std::size_t next = 1;
  for (Wide steepest = 0; next < points.size() && points[next].distance < 0; ++next) {
    const Wide rise = slope(points[next - 1], points[next]);
    if (rise <= steepest) break;
    steepest = rise;
  }
  if (next <= 2 || next == points.size()) return std::nullopt;

  Point previous = points[next - 2];
  Point low = points[next - 1];
  Bytes input(problem.seed.begin(), problem.seed.end());
  while (low.value + 1 < points[next].value) {
    input[problem.cursor.offset] = static_cast<std::uint8_t>(low.value + 1);
    const auto operand = problem.probe(input, 0);
    if (!operand) break;
    const Point point{low.value + 1, scale.distance(*operand)};
    if (point.distance <= low.distance) break;
    if (point.distance >= 0) return Bracket{scale, low, point};
    previous = std::exchange(low, point);
  }
  const Point high = step_after(previous, low);
  return high.distance > 0 ? std::optional(Bracket{scale, low, high}) : std::nullopt;
}

}  // namespace

std::vector<Bracket> sampled_brackets(const Condition& condition, std::size_t count) {
  std::vector<Bracket> brackets;
  for (const bool look_beyond : {false, true}) {
    for (const Scale scale : scales_of(condition)) {
      const std::optional<Bracket> bracket = bracket_on(scale, look_beyond);
      if (!bracket || std::ranges::any_of(brackets, [&](const Bracket& known) {
            return known.low.value == bracket->low.value;
          })) {
        continue;
      }
      brackets.push_back(*bracket);
      if (brackets.size() == count) return brackets;
    }
  }
  return brackets;
}

std::optional<Bracket> hidden_bracket(const Problem& problem) {
  for (const Scale scale : scales_of(problem.condition)) {
    if (const auto bracket = walk_on(problem, scale)) return bracket;
  }
  return std::nullopt;
}

}  // namespace braid::grey
