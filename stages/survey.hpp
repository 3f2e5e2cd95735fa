// Logs the comparisons of each new entry of `queue/` once, and keeps the frontier up to date. Where
// logs are long, only the entries with many new edges are worth that, and the others wait.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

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
      if (can_afford(entry, context.progress())) {
        survey(next_, context);
      } else {
        shared<Frontier>(context).survey(next_, {});
        if (entry.new_edges > 0) postponed_.push_back(next_);
      }
    }
    for (; !postponed_.empty(); postponed_.pop_back()) {
      if (!can_afford(context.corpus().infos()[postponed_.back()], context.progress())) return;
      survey(postponed_.back(), context);
    }
  }

 private:
  static constexpr Work advance = 200 * work_per_millisecond;
  static constexpr Work largest_percentage = 10;

  // The stage may have one percent of the work, and one more for each of the entry's new edges.
  [[nodiscard]] bool can_afford(const EntryInfo& entry, const Progress& campaign) const {
    const Work percentage = std::min<Work>(1 + entry.new_edges, largest_percentage);
    return spent_ <= advance + campaign.cost / 100 * percentage;
  }

  void survey(EntryId entry, auto& context) {
    const Work before = context.progress().cost;
    const auto run = context.evaluate(context.corpus().input(entry), LogComparisons{});
    shared<Frontier>(context).survey(entry, observer<CmpObserver>(run).comparisons());
    spent_ += context.progress().cost - before;
  }

  EntryId next_ = 0;
  std::vector<EntryId> postponed_;
  Work spent_ = 0;
};

}  // namespace braid
