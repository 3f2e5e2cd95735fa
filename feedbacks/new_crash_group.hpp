// Wants a crash whose group (docs/guides/crashes.md) no run kept through this feedback has, even if
// it takes no new edge. The status screen counts the groups.
#pragma once

#include <set>

#include <braid/feedbacks/algebra.hpp>
#include <braid/framework/observation.hpp>
#include <braid/framework/status.hpp>
#include <braid/observers/crash.hpp>

namespace braid {

class NewCrashGroup : public Novelty {
 public:
  static constexpr std::string_view name = "new-crash-group";
  using Observers = Types<CrashObserver>;

  Interest judge(const auto& run) const {
    const Crash* crash = observer<CrashObserver>(run).crash();
    return crash != nullptr && !seen_.contains(crash->group()) ? Interest::high : Interest::none;
  }

  void commit(const auto& run) {
    if (const Crash* crash = observer<CrashObserver>(run).crash()) seen_.insert(crash->group());
  }

  void report(Status& status) const { status.crash_groups.emplace(seen_.begin(), seen_.end()); }

 private:
  std::set<std::uint64_t> seen_;
};

}  // namespace braid
