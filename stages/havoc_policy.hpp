// A policy decides which mutator havoc applies next, and may learn from what comes of that:
//
//   HavocStage{havoc_mutators(), Mine{}}
//
//   std::size_t choose(std::span<const MutatorInfo> mutators, Random&)   a position in that list
//   void learn(MutatorStack stack, const auto& run)                      optional
//   std::size_t stack_size(Random&)                                      optional
//
// `learn` is called for each mutant, perhaps after later ones have been made. A policy is a part,
// and while it is switched off the weights decide.
#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/framework/parts.hpp>

namespace braid {

// A mutator that is enabled.
struct MutatorInfo {
  std::string_view name;
  std::size_t weight = 0;
  // Over all sessions: its uses in `execs`, and its `finds` and `paths`.
  Effort* effort = nullptr;
};

// The mutators that have made one mutant, in order, as positions among those that are enabled.
using MutatorStack = std::span<const std::uint16_t>;

template <class T>
concept HavocPolicy =
    Named<T> && requires(T& policy, std::span<const MutatorInfo> mutators, Random& random) {
      { policy.choose(mutators, random) } -> std::convertible_to<std::size_t>;
    };

namespace detail {

// The enabled mutators of one HavocStage.
class MutatorTable {
 public:
  void add(SlotState& slot, std::size_t position, std::size_t weight);

  [[nodiscard]] std::span<const MutatorInfo> infos() const { return infos_; }
  [[nodiscard]] bool empty() const { return weighted_.empty(); }
  [[nodiscard]] std::size_t choose(Random& random) const { return random.pick(weighted_); }

  // Among all the stage's mutators. Throws if a policy has chosen one that is not there.
  [[nodiscard]] std::size_t position_of(std::size_t chosen) const { return positions_.at(chosen); }

  // Each mutator counts once, however often it is in the stack.
  void credit(MutatorStack stack, bool is_find, bool is_path) const;

 private:
  std::vector<MutatorInfo> infos_;
  std::vector<std::size_t> positions_;
  std::vector<std::uint16_t> weighted_;  // Each as often as its weight.
};

}  // namespace detail
}  // namespace braid
