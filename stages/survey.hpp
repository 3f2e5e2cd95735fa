// Logs the comparisons of each new entry of `queue/` once, and keeps the frontier up to date. Where
// logs are long, the entries with most new edges come first, and those with none are left out.
#pragma once

#include <algorithm>
#include <queue>
#include <string_view>
#include <utility>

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
        if (entry.new_edges > 0) postponed_.emplace(entry.new_edges, next_);
      }
    }
    for (; !postponed_.empty(); postponed_.pop()) {
      const EntryId entry = postponed_.top().second;
      if (!can_afford(context.corpus().infos()[entry], context.progress())) return;
      survey(entry, context);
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
  std::priority_queue<std::pair<std::uint32_t, EntryId>> postponed_;  // By their new edges.
  Work spent_ = 0;
};

}  // namespace braid
