// Logs the comparisons of each new entry of `queue/` once, and keeps the frontier up to date.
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
      if (context.corpus().infos()[next_].transient()) continue;
      const auto run = context.evaluate(context.corpus().input(next_), LogComparisons{});
      shared<Frontier>(context).survey(next_, observer<CmpObserver>(run).comparisons());
    }
  }

 private:
  EntryId next_ = 0;
};

}  // namespace braid
