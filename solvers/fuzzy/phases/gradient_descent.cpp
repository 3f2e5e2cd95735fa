// Treats a comparison as a distance to be brought to zero, as Angora does, over whole input groups.
//
// One batch gives the slope along every group. The line search then takes the groups steepest
// first, and tries all power-of-two steps of a group in one more batch.
#include <algorithm>
#include <ranges>

#include <braid/solvers/fuzzy/phases.hpp>
#include <braid/solvers/fuzzy/search.hpp>

namespace braid::solvers::phases {
namespace {

// Each round measures new slopes. Few rounds are needed, as the first solves a linear distance.
constexpr unsigned max_rounds = 4;

// Reading a value from a trial takes about as long as this many evaluations in a batch.
constexpr std::uint64_t lookup_cost = 16;

class Descent {
 public:
  Descent(Search& search, Comparison comparison)
      : search_(search),
        comparison_(comparison),
        groups_(search.analysis().groups),
        distance_(distance(search)) {}

  void run() {
    for (unsigned round = 0; round < max_rounds && !done(); ++round) {
      const Value before = distance_;
      for (const InputGroup* group : steepest_first()) {
        while (!done() && step_along(*group)) {
        }
      }
      if (distance_ == before) return;
    }
  }

 private:
  [[nodiscard]] bool done() const { return distance_ == 0 || search_.finished(); }

  // Zero exactly when the comparison has the wanted outcome.
  [[nodiscard]] Value distance(auto& input) const {
    const Expr e = comparison_.expr;
    const unsigned width = e[0].width();
    const Value bias = e.is(Op::slt) ? sign_bit(width) : 0;
    const Value a = input.value(e[0]) ^ bias;
    const Value b = input.value(e[1]) ^ bias;
    if (e.is(Op::eq)) return comparison_.wanted ? circular_distance(a, b, width) : a == b;
    if (comparison_.wanted) return a < b ? 0 : std::max(a - b, a - b + 1);
    return a < b ? b - a : 0;
  }

  void move_to_point() {
    for (const auto& [group, value] : point_) search_.set(*group, value);
  }

  void propose_step(const InputGroup& group, Value step) {
    move_to_point();
    const Value now = search_.get(group);
    const Value next = search_.range(group.expr).nearest(now + step);
    search_.propose(group, next);
  }

  std::vector<const InputGroup*> steepest_first() {
    std::vector<std::pair<Value, const InputGroup*>> slopes;
    std::vector<Value> here;
    move_to_point();
    for (const InputGroup& group : groups_) {
      slopes.emplace_back(0, &group);
      here.push_back(search_.get(group));
    }
    search_.watch(
        [&] {
          for (std::size_t i = 0; i < groups_.size() && !search_.finished(); ++i) {
            for (const Value step : {Value{1}, -Value{1}}) propose_step(groups_[i], step);
          }
        },
        [&](const Search::Trial& trial) {
          search_.charge(groups_.size() * lookup_cost);
          const Value change = circular_distance(distance(trial), distance_, max_width);
          for (std::size_t i = 0; i < groups_.size(); ++i) {
            if (trial.value(groups_[i].expr) == here[i]) continue;
            slopes[i].first = std::max(slopes[i].first, change);
            break;
          }
        });
    std::ranges::sort(slopes, {},
                      [](const auto& slope) { return std::pair{~slope.first, slope.second}; });
    const auto order = slopes | std::views::values;
    return {order.begin(), order.end()};
  }

  // Takes the best step, and says whether there was one.
  bool step_along(const InputGroup& group) {
    std::optional<Value> best;
    search_.watch(
        [&] {
          for (unsigned bit = 0; bit < group.width(); ++bit) {
            propose_step(group, Value{1} << bit);
            propose_step(group, -(Value{1} << bit));
          }
        },
        [&](const Search::Trial& trial) {
          const Value candidate = distance(trial);
          if (candidate >= distance_) return;
          distance_ = candidate;
          best = trial.value(group.expr);
        });
    if (!best) return false;
    std::erase_if(point_, [&](const auto& moved) { return moved.first == &group; });
    point_.emplace_back(&group, *best);
    return true;
  }

  Search& search_;
  Comparison comparison_;
  const std::vector<InputGroup>& groups_;
  Value distance_;
  std::vector<std::pair<const InputGroup*, Value>> point_;  // The groups that have moved.
};

}  // namespace

void gradient_descent(Search& search) {
  for (const Comparison comparison : search.analysis().comparisons) {
    if (search.finished()) return;
    Descent{search, comparison}.run();
  }
}

}  // namespace braid::solvers::phases
