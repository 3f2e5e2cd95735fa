// Logs the comparisons of each new entry of `queue/` once, and keeps the frontier up to date. Where
// logs are long, the entries with most new edges come first. Those with none have a small share of
// their own: they may reach a known branch in another state.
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
      Share& share = entry.new_edges > 0 ? with_edges_ : without_edges_;
      if (share.affords(entry, context.progress())) {
        survey(next_, share, context);
      } else {
        shared<Frontier>(context).survey(next_, {});
        share.postponed.emplace(entry.new_edges, next_);
      }
    }
    catch_up(with_edges_, context);
    catch_up(without_edges_, context);
  }

 private:
  static constexpr Work advance = 200 * work_per_millisecond;
  static constexpr Work largest_percentage = 10;

  struct Share {
    // It is one percent of the work, and one more for each of the entry's new edges.
    [[nodiscard]] bool affords(const EntryInfo& entry, const Progress& campaign) const {
      const Work percentage = std::min<Work>(1 + entry.new_edges, largest_percentage);
      return spent <= advance + campaign.cost / 100 * percentage;
    }

    std::priority_queue<std::pair<std::uint32_t, EntryId>> postponed;  // By their new edges.
    Work spent = 0;
  };

  static void catch_up(Share& share, auto& context) {
    for (; !share.postponed.empty(); share.postponed.pop()) {
      const EntryId entry = share.postponed.top().second;
      if (!share.affords(context.corpus().infos()[entry], context.progress())) return;
      survey(entry, share, context);
    }
  }

  static void survey(EntryId entry, Share& share, auto& context) {
    const Work before = context.progress().cost;
    const auto run = context.evaluate(context.corpus().input(entry), LogComparisons{});
    shared<Frontier>(context).survey(entry, observer<CmpObserver>(run).comparisons());
    share.spent += context.progress().cost - before;
  }

  EntryId next_ = 0;
  Share with_edges_;
  Share without_edges_;
};

}  // namespace braid
