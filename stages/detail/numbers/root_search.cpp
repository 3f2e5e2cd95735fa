#include <braid/stages/detail/numbers/root_search.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace braid::operands {
namespace {

constexpr int max_steps = 96;
constexpr int max_setbacks = 10;
constexpr Real most_growth = 8;

struct Point {
  std::int64_t rank;
  Real gap;
};

bool opposed(Point one, Point other) { return (one.gap < 0) != (other.gap < 0); }

class Search {
 public:
  Search(const Variable& variable, const Gap& gap) : variable_(variable), gap_(gap) {}

  std::optional<Crossing> from(Real start) {
    if (!take_first_steps(start)) return std::nullopt;
    for (int setbacks = 0; latest_.gap != 0 && !opposed(earlier_, latest_);) {
      std::int64_t rank = secant();
      std::optional<Point> next = at(rank);
      // Halve the step while it fails an earlier check or lands further from zero.
      while (!next || (!opposed(*next, latest_) && std::abs(next->gap) >= std::abs(latest_.gap))) {
        rank = std::midpoint(latest_.rank, rank);
        if (++setbacks > max_setbacks || rank == latest_.rank) return std::nullopt;
        next = at(rank);
      }
      advance(*next);
      if (latest_.gap != 0 && !opposed(earlier_, latest_)) measure_slope();
    }
    return close_in();
  }

 private:
  std::optional<Point> at(std::int64_t rank) {
    const std::optional<Real> gap = ++steps_ > max_steps ? std::nullopt : gap_(rank);
    if (!gap || std::isnan(*gap)) return std::nullopt;
    return Point{rank, *gap};
  }

  std::optional<Point> near(Real value) { return at(variable_.rank(value)); }

  void advance(Point next) { earlier_ = std::exchange(latest_, next); }

  // Measures the slope afresh, as the last step may have passed a corner such as that of `abs`.
  void measure_slope() {
    constexpr Real share_of_next_step = 0.125L;
    const Real from = variable_.value(latest_.rank);
    const auto close = near(from + (variable_.value(secant()) - from) * share_of_next_step);
    if (close && close->gap != latest_.gap) earlier_ = *close;
  }

  // Probes three evenly spaced points, and returns whether the function is roughly linear on them.
  bool take_first_steps(Real start) {
    constexpr Real most_bend = 4;
    constexpr Real stride_growth = 32;
    constexpr int strides = 3;
    const std::optional<Point> first = near(start);
    if (!first) return false;
    Real stride = variable_.floating ? start / 131 : 1;
    for (int tried = 0; tried < strides; ++tried, stride *= stride_growth) {
      std::optional<Point> second = near(start + stride);
      if (!second) second = near(start + (stride = -stride));  // Try the other way.
      if (!second) return false;
      if (second->gap == first->gap) continue;  // The step was lost in rounding.
      const std::optional<Point> third = near(start + 2 * stride);
      if (!third) return false;
      if (third->gap == second->gap) continue;
      const Real bend = (third->gap - second->gap) / (second->gap - first->gap);
      earlier_ = *first;
      latest_ = *third;
      if (std::abs(earlier_.gap) < std::abs(latest_.gap)) std::swap(earlier_, latest_);
      return bend > 1 / most_bend && bend < most_bend;
    }
    return false;
  }

  // Where the line through the last two points is zero, but at least one rank further.
  [[nodiscard]] std::int64_t secant() const {
    const Real from = variable_.value(latest_.rank);
    Real step =
        latest_.gap * (variable_.value(earlier_.rank) - from) / (latest_.gap - earlier_.gap);
    if (!std::isfinite(step)) return std::midpoint(earlier_.rank, latest_.rank);
    // A function of an integer wraps around if it is followed too far at once.
    const Real farthest = most_growth * std::max<Real>(std::abs(from), 1024);
    if (!variable_.floating) step = std::clamp(step, -farthest, farthest);
    const std::int64_t rank = variable_.rank(from + step);
    return rank != latest_.rank ? rank : rank + (step < 0 ? -1 : 1);
  }

  // Narrows in on the root. The last two points must be on opposite sides of it, or the last on it.
  std::optional<Crossing> close_in() {
    Point low = earlier_.rank < latest_.rank ? earlier_ : latest_;
    Point high = earlier_.rank < latest_.rank ? latest_ : earlier_;
    for (bool bisect = false; latest_.gap != 0;) {
      if (low.rank + 1 >= high.rank) return Crossing{std::nullopt, {low.rank, high.rank}};
      const std::optional<Point> next =
          at(bisect ? std::midpoint(low.rank, high.rank)
                    : std::clamp(secant(), low.rank + 1, high.rank - 1));
      if (!next) return std::nullopt;
      (opposed(*next, low) ? high : low) = *next;
      bisect = !bisect && !(std::abs(next->gap) < std::abs(latest_.gap) / 2);
      advance(*next);
    }
    return around(latest_.rank);
  }

  // Finds the nearest ranks on both sides that are not roots, as rounding can make many ranks one.
  Crossing around(std::int64_t root) {
    constexpr std::int64_t growth = 8;
    constexpr std::int64_t farthest = std::int64_t{1} << 52;
    Crossing crossing{root, {}};
    steps_ = 0;
    for (const std::int64_t direction : {-1, 1}) {
      for (std::int64_t distance = 1; distance < farthest; distance *= growth) {
        const std::optional<Point> point = at(root + direction * distance);
        if (point && point->gap == 0) continue;
        if (point) crossing.neighbours.push_back(point->rank);
        break;
      }
    }
    return crossing;
  }

  const Variable& variable_;
  const Gap& gap_;
  Point earlier_{};
  Point latest_{};
  int steps_ = 0;
};

}  // namespace

std::optional<Crossing> find_crossing(const Variable& variable, Real start, const Gap& gap) {
  return Search(variable, gap).from(start);
}

}  // namespace braid::operands
