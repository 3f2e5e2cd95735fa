// The paper's SOLVEMIN, SOLVEMAX and SOLVEALL, as sequences of calls to `solve`. Every phase thus
// serves them, not only gradient descent, and an exact solver gives exact results.
#include <algorithm>
#include <deque>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/solver.hpp>

namespace braid::solvers::detail {
namespace {

// An undecided query costs a whole budget, so after this many the best value so far is returned.
constexpr unsigned max_unknowns = 8;

class Prober {
 public:
  Prober(Path& path, Expr e, const Solve& solve) : path_(path), e_(e), solve_(solve) {}

  // Looks for an input on which the expression lies between `low` and `high`, inclusive.
  std::optional<Witness> between(Value low, Value high) {
    Answer answer = solve_(ule(e_ - low, high - low));
    if (answer.verdict == Verdict::unknown) ++unknowns_;
    if (answer.verdict != Verdict::sat) return {};
    return Witness{path_.value(*answer.assignment, e_), std::move(*answer.assignment)};
  }

  // The probes that failed without a proof.
  [[nodiscard]] unsigned unknowns() const { return unknowns_; }

 private:
  Path& path_;
  Expr e_;
  const Solve& solve_;
  unsigned unknowns_ = 0;
};

}  // namespace

// The strides double while they succeed and then bisect. An address that the path pins costs one
// query, and one that moves by n costs about 2 log n, whatever its width.
Extreme minimise(Path& path, Expr e, const Solve& solve) {
  Prober prober{path, e, solve};
  Witness best{path.seed().value(e), {}};
  Value floor = 0;
  for (Value stride = 1; floor < best.value && prober.unknowns() < max_unknowns;) {
    const Value bound = best.value - std::min(stride, (best.value - floor - 1) / 2 + 1);
    if (auto better = prober.between(0, bound)) {
      stride = std::max(stride, 2 * (best.value - better->value));
      best = std::move(*better);
    } else {
      floor = bound + 1;
    }
  }
  return {std::move(best), prober.unknowns() == 0};
}

Extreme maximise(Path& path, Expr e, const Solve& solve) {
  Extreme extreme = minimise(path, ~e, solve);
  extreme.value ^= ones(e.width());
  return extreme;
}

Enumeration enumerate(Path& path, Expr e, std::size_t limit, const Solve& solve) {
  Enumeration all{{{path.seed().value(e), {}}}, true};
  auto& found = all.witnesses;
  for (const auto seek : {minimise, maximise}) {
    Extreme extreme = seek(path, e, solve);
    const bool is_new = extreme.value != found.front().value;
    all.complete = all.complete && extreme.proven && (!is_new || found.size() < limit);
    if (is_new && found.size() < limit) found.push_back(std::move(extreme));
  }
  std::ranges::sort(found, {}, &Witness::value);

  std::deque<std::pair<Value, Value>> gaps;  // Open at both ends.
  for (std::size_t i = 1; i < found.size(); ++i)
    gaps.emplace_back(found[i - 1].value, found[i].value);
  Prober prober{path, e, solve};
  for (; !gaps.empty(); gaps.pop_front()) {
    const auto [below, above] = gaps.front();
    auto inside = above - below > 1 ? prober.between(below + 1, above - 1) : std::nullopt;
    if (!inside) continue;
    if (found.size() >= limit) break;
    gaps.insert(gaps.end(), {{below, inside->value}, {inside->value, above}});
    found.push_back(std::move(*inside));
  }
  all.complete = all.complete && gaps.empty() && prober.unknowns() == 0;
  std::ranges::sort(found, {}, &Witness::value);
  return all;
}

}  // namespace braid::solvers::detail
