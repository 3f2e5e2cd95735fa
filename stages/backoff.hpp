// Keeps a stage from spending its runs on the same comparison in entry after entry.
//
// A goal is a site and a value wanted there. Its first few sightings are admitted, and then ever
// fewer, so attempts grow with the logarithm of sightings. The same holds for the new goals of one
// site, which a comparison with a pointer or a counter supplies without end. Memory is fixed.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/framework/random.hpp>
#include <braid/observers/comparison.hpp>

namespace braid {

struct Goal {
  CodeLocation site = 0;
  std::uint64_t value = 0;

  [[nodiscard]] std::uint64_t hash() const { return mix(site, value); }
};

class Backoff {
 public:
  explicit Backoff(std::uint32_t free_sightings) : free_sightings_(free_sightings) {}

  // Counts a sighting, and says whether to make an attempt.
  [[nodiscard]] bool admit(Goal goal, Random& random) {
    std::uint32_t& sightings = sightings_[goal.hash() % table_size];
    std::uint32_t& goals = goals_[Goal{goal.site}.hash() % table_size];
    if (sightings == 0 && random.below(++goals) >= free_goals) return false;
    return random.below(++sightings) < free_sightings_;
  }

 private:
  static constexpr std::size_t table_size = 1 << 18;
  static constexpr std::uint32_t free_goals = 256;  // Enough for a large table of keywords.

  std::uint32_t free_sightings_;
  std::vector<std::uint32_t> sightings_ = std::vector<std::uint32_t>(table_size);  // By goal.
  std::vector<std::uint32_t> goals_ = std::vector<std::uint32_t>(table_size);      // By site.
};

}  // namespace braid
