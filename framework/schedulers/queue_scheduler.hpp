// The plainest scheduler: every entry in turn, each with the same budget.
#pragma once

#include <span>
#include <string_view>

#include <braid/base/random.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/framework/entry.hpp>

namespace braid {

class QueueScheduler {
 public:
  static constexpr std::string_view name = "queue";

  explicit QueueScheduler(std::uint64_t budget = 512) : budget_(budget) {}

  void add(const EntryInfo& /*entry*/, Coverage /*coverage*/) {}

  Turn next(std::span<const EntryInfo> corpus, Random& /*random*/) {
    if (next_ >= corpus.size()) next_ = 0;
    return {next_++, budget_};
  }

 private:
  std::uint64_t budget_;
  EntryId next_ = 0;
};

}  // namespace braid
