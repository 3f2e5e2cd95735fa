// Spends the campaign on the edges that runs have seldom taken.
//
// The favoured entries are a set cover of the edges (set_cover.hpp), and each gets a turn as soon
// as it can. After that, an entry is drawn by the rarity of the edges whose champion (cheapest
// entry) it is, so working on an entry makes it less likely. A share of the turns goes to the rest
// of the corpus, which differs only in hit counts. Every turn costs about the same work: a slow
// entry gets few executions, and a very slow one few turns as well.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/framework/entry.hpp>
#include <braid/framework/schedulers/set_cover.hpp>
#include <braid/framework/status.hpp>

namespace braid {

class PowerScheduler {
 public:
  static constexpr std::string_view name = "power";

  void add(const EntryInfo& entry, Coverage coverage);
  void observe(Coverage coverage);
  Turn next(std::span<const EntryInfo> corpus, Random& random);
  void report(Status& status) const;

  // For schedulers that build on this one.
  [[nodiscard]] const SetCover& favoured() const { return favoured_; }
  [[nodiscard]] std::uint64_t budget_for(const EntryInfo& entry) const;

 private:
  [[nodiscard]] Work usual_turn() const;
  [[nodiscard]] std::uint64_t length_of_turn(const EntryInfo& entry) const;
  [[nodiscard]] bool wins_turn(const EntryInfo& entry, Random& random) const;
  void weigh(std::span<const EntryInfo> corpus);
  [[nodiscard]] EntryId draw(std::span<const EntryInfo> corpus, Random& random) const;

  SetCover favoured_;
  std::vector<EntryId> durable_;
  std::vector<EntryId> pending_;            // Favoured, and yet to have a turn.
  std::vector<std::uint64_t> edge_runs_;    // By edge: how many of the sampled runs took it.
  std::vector<double> cumulative_weights_;  // By entry.
  std::uint64_t runs_ = 0;
  std::uint64_t turns_until_weighing_ = 0;
  Work typical_cost_ = 0;
};

}  // namespace braid
