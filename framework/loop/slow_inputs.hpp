// Keeps slow inputs from eating a campaign.
//
// A typical run takes a ten-thousandth of the time limit, so a few runs that reach it would cost
// more than all the others. Runs are therefore cut short at a limit on work that follows from the
// seeds, the typical entry, and the entry that is being worked on. Some of those are run again in
// full, within a share of the campaign's effort. If one then finishes with new coverage, and is
// slower than every entry, it waits until cheap finds have run dry.
#pragma once

#include <algorithm>
#include <deque>
#include <optional>

#include <braid/base/bytes.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/loop/running_stage.hpp>

namespace braid::framework::loop {

template <class Input>
struct SlowInput {
  Bytes bytes;
  std::optional<Input> input;  // If the bytes are its rendering, and it is known.
  Origin origin;
  Work work = 0;  // Known once it has been run in full.
};

template <class Input>
class SlowInputs {
 public:
  // For the entries themselves, and for what may join them at once.
  [[nodiscard]] Work limit() const { return limit_; }

  // For the mutants of an entry. One slow entry must not let those of all others run as long.
  [[nodiscard]] Work limit_near(Work entry) const {
    return std::min(limit_, std::max({for_seeds_, headroom * typical_, 2 * entry}));
  }

  // A user who gives --timeout gets no other limit.
  void never_cut_short() { limit_ = for_seeds_ = unlimited_work; }

  // Raises the limit well above a seed's work, to leave room for its mutants.
  void allow_for_seed(Work work) {
    for_seeds_ = std::max(for_seeds_, work * headroom);
    raise_limit(for_seeds_);
  }
  // Other entries get less room, or the limit would climb with each resumption.
  void allow_for_entry(Work work) { raise_limit(work + work / 4); }
  void allow_for(std::uint32_t depth, Work work) {
    depth == 0 ? allow_for_seed(work) : allow_for_entry(work);
  }

  // A step towards each new entry keeps the estimate near the median of the recent ones.
  void count_entry(Work work) {
    typical_ = std::clamp(work, typical_ - typical_ / 8, typical_ + typical_ / 8 + 1);
  }

  void count_run(Work work) {
    retry_credit_ += static_cast<std::int64_t>(work / retry_share);
    since_find_ += work;
  }
  void count_find() { since_find_ = 0; }

  // Retries are paid for by a share of all work. A promising run, which has new edges, may overdraw
  // that credit.
  [[nodiscard]] bool may_retry(bool promising) const {
    return retry_credit_ >= (promising ? -overdraft : 0);
  }
  void count_retry(Work work) {
    retry_credit_ -= static_cast<std::int64_t>(work);
    since_find_ -= std::min(since_find_, work);
  }

  // The list is kept in order of work, and the slowest gives way.
  void postpone(SlowInput<Input> input) {
    const auto place =
        std::ranges::upper_bound(postponed_, input.work, {}, &SlowInput<Input>::work);
    postponed_.insert(place, std::move(input));
    if (postponed_.size() > max_postponed) postponed_.pop_back();
  }

  // The fastest postponed input, once nothing has been found for as long as the stages would work
  // on it.
  [[nodiscard]] std::optional<SlowInput<Input>> take_due() {
    if (postponed_.empty() ||
        since_find_ < std::max(dry_spell, runs_on_new_entry * postponed_.front().work)) {
      return std::nullopt;
    }
    since_find_ = 0;
    SlowInput<Input> input = std::move(postponed_.front());
    postponed_.pop_front();
    return input;
  }

 private:
  static constexpr Work smallest_limit = 3 * work_per_millisecond;
  static constexpr Work headroom = 5;
  static constexpr Work retry_share = 16;  // Retries get 1/16 of all work.
  static constexpr std::int64_t overdraft = 1500 * work_per_millisecond;
  static constexpr Work dry_spell = 2000 * work_per_millisecond;
  static constexpr Work runs_on_new_entry = 64;
  static constexpr std::size_t max_postponed = 64;

  void raise_limit(Work work) { limit_ = std::max(limit_, work); }

  Work limit_ = smallest_limit;
  Work for_seeds_ = smallest_limit;
  Work typical_ = smallest_limit / headroom;
  Work since_find_ = 0;
  std::int64_t retry_credit_ = 0;
  std::deque<SlowInput<Input>> postponed_;
};

}  // namespace braid::framework::loop
