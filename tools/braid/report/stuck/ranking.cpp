#include "report/stuck/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace braid::report {
namespace {

// This gives some value even to a branch that guards nothing but a crash.
constexpr double bytes_for_any_branch = 256;

// Most of the value of unseen code goes to the first branch that has it behind itself. Otherwise
// every check that could call one large error handler would rank above everything else.
class Claims {
 public:
  explicit Claims(ExecutedCode& executed) : executed_(executed) {}

  [[nodiscard]] double value_of(const StuckBranch& branch) const {
    double unclaimed = 0;
    for (const std::uint32_t offset : branch.behind.blocks) {
      unclaimed += unclaimed_.at(branch.site - offset_of(branch.site) + offset);
    }
    return bytes_for_any_branch + unclaimed + static_cast<double>(branch.behind.bytes) / 16;
  }

  void offer(const StuckBranch& branch) { set(branch, true); }
  void claim(const StuckBranch& branch) { set(branch, false); }

 private:
  void set(const StuckBranch& branch, bool unclaimed) {
    for (const std::uint32_t offset : branch.behind.blocks) {
      const CodeLocation location = branch.site - offset_of(branch.site) + offset;
      const auto [size, is_new] = unclaimed_.try_emplace(location);
      if (is_new || !unclaimed) size->second = unclaimed ? executed_.block_at(location)->size() : 0;
    }
  }

  ExecutedCode& executed_;
  std::unordered_map<CodeLocation, std::uint32_t> unclaimed_;
};

}  // namespace

void rank(std::span<StuckBranch> branches, std::size_t count, ExecutedCode& executed,
          const std::function<double(const StuckBranch&)>& weight) {
  Claims claims(executed);
  std::vector<std::pair<double, StuckBranch*>> queue;
  for (StuckBranch& branch : branches) {
    claims.offer(branch);
    queue.emplace_back(weight(branch) * claims.value_of(branch), &branch);
  }
  // A value can only fall, so only the head of the queue has to be looked at again.
  const auto lower = [](const auto& one, const auto& other) {
    return std::pair(one.first, other.second) < std::pair(other.first, one.second);
  };
  std::ranges::make_heap(queue, lower);
  std::vector<StuckBranch> ranked;
  while (!queue.empty()) {
    std::ranges::pop_heap(queue, lower);
    auto& [score, branch] = queue.back();
    const double current =
        ranked.size() < count ? weight(*branch) * claims.value_of(*branch) : score;
    if (std::exchange(score, current) != current) {
      std::ranges::push_heap(queue, lower);
      continue;
    }
    if (ranked.size() < count) claims.claim(*branch);
    ranked.push_back(std::move(*branch));
    queue.pop_back();
  }
  std::ranges::move(ranked, branches.begin());
}

double promise_of(const StuckBranch& branch) {
  const auto& [cause, dependence] = branch.explanation;
  std::uint64_t times = 0;
  for (const Attempt& attempt : branch.attempts) times += attempt.times;
  const double effort = 1 + std::log2(1 + static_cast<double>(times)) / 8;
  if (dependence.bytes.empty()) return effort / 32;
  // A fuzzer crosses a bound by chance, so a bound that was never crossed is probably implied by
  // other checks. The same goes for two values that are always equal, unless they are only flags.
  const auto wants_a_match = [](const Comparison& seen) {
    return seen.relation == Relation::equality && (seen.left != seen.right || seen.left <= 1);
  };
  return !cause || wants_a_match(cause->comparison) ? effort : effort / 4;
}

}  // namespace braid::report
