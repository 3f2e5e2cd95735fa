// The custom mutators that AFL++'s variables name. They are shared data, since both a stage and a
// mutator of havoc use them.
#pragma once

#include <span>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/framework/input.hpp>
#include <braid/framework/session.hpp>
#include <braid/stages/detail/custom/custom_mutator.hpp>

namespace braid {

class CustomMutators {
 public:
  [[nodiscard]] static bool are_wanted(const Settings& settings) {
    return !settings.mutator_libraries.empty() || !settings.python_mutator.empty();
  }

  // Throws UsageError.
  void start(const Session& session);

  [[nodiscard]] std::span<const custom::Mutator> all() const { return mutators_; }
  [[nodiscard]] bool any_trims() const;
  [[nodiscard]] PostProcessor post_processor() const;

  [[nodiscard]] std::size_t havoc_percentage() const;
  bool havoc(Bytes& input, Random& random, std::size_t max_size) const;

 private:
  std::vector<custom::Mutator> mutators_;
  std::vector<std::size_t> havoc_shares_;  // Each mutator's position, as often as its percentage.
};

}  // namespace braid
