// Logs the comparisons of each new entry of `queue/` once, and keeps the frontier up to date. An
// entry without a new edge seldom has a new branch, so those get only a small share of the work.
#pragma once

#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/stages/frontier.hpp>

namespace braid {

class Survey {
 public:
  static constexpr std::string_view name = "survey";
  using Observers = Types<CmpObserver>;
  using Shared = Types<Frontier>;

  void run(auto& context) {
    for (; next_ < context.corpus().size(); ++next_) {
      const EntryInfo entry = context.corpus().infos()[next_];
      if (entry.transient()) continue;
      const Work before = context.progress().cost;
      if (!entry.has_new_edge && on_known_edges_ > advance + before / share) {
        shared<Frontier>(context).survey(next_, {});
        continue;
      }
      const auto run = context.evaluate(context.corpus().input(next_), LogComparisons{});
      shared<Frontier>(context).survey(next_, observer<CmpObserver>(run).comparisons());
      if (!entry.has_new_edge) on_known_edges_ += context.progress().cost - before;
    }
  }

 private:
  static constexpr Work advance = 100 * work_per_millisecond;
  static constexpr Work share = 100;

  EntryId next_ = 0;
  Work on_known_edges_ = 0;
};

}  // namespace braid
