// Wants a run in which, for the first time, a string of the target's own is matched in full.
//
// The entries of a keyword table are often told apart by data alone, or in a library that is not
// covered, as with getopt_long; then no edge marks the find. It sees only runs that log their
// calls, as those of PatchCalls do.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_set>
#include <vector>

#include <braid/feedbacks/algebra.hpp>
#include <braid/framework/observation.hpp>
#include <braid/observers/comparisons.hpp>

namespace braid {

class NewKeyword : public Novelty {
 public:
  static constexpr std::string_view name = "new-keyword";
  using Observers = Types<CmpObserver>;
  using ReplayRequests = Types<LogCalls>;  // A resumed entry then shows its keywords again.

  Interest judge(const auto& run) const {
    const auto calls = observer<CmpObserver>(run).calls();
    return calls.empty() || unseen(calls).empty() ? Interest::none : Interest::high;
  }

  void commit(const auto& run) {
    for (const std::uint64_t hash : unseen(observer<CmpObserver>(run).calls())) seen_.insert(hash);
  }

 private:
  [[nodiscard]] std::vector<std::uint64_t> unseen(std::span<const CallOperands> calls) const;

  std::unordered_set<std::uint64_t> seen_;
};

}  // namespace braid
