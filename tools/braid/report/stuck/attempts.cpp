#include "report/stuck/attempts.hpp"

#include <algorithm>
#include <set>

#include <braid/framework/store/saved_state.hpp>
#include <braid/stages/frontier.hpp>

namespace braid::report {
namespace {

// What a Frontier saves.
struct Sightings {
  static constexpr std::string_view name = Frontier::name;
  std::vector<std::uint16_t> counts;

  void persist(Archive& archive) { archive(counts); }
};

}  // namespace

Attempts::Attempts(const std::vector<Instance>& instances) {
  for (const Instance& instance : instances) {
    std::tuple<Sightings> saved;
    if (const auto state = framework::SavedState::decode(instance.contents_of("state"))) {
      state->get(framework::SavedState::campaign, saved);
    }
    if (std::get<0>(saved).counts.empty()) continue;
    tables_.push_back(std::move(std::get<0>(saved).counts));
    for (const auto& [part, name, value] : instance.counters) {
      if (name == "execs" && value > 0 && std::ranges::count(stages_, part) == 0)
        stages_.push_back(part);
    }
  }
}

std::vector<Attempt> Attempts::at(const std::vector<CodeLocation>& sites,
                                  std::vector<std::uint64_t> values) const {
  values.push_back(0);  // For a stage that wants no value in particular.
  const std::set<std::uint64_t> wanted(values.begin(), values.end());
  std::vector<Attempt> attempts;
  for (const std::string& stage : stages_) {
    const std::uint64_t key = Backoff(stage, 0).key;
    std::uint64_t times = 0;
    for (const std::vector<std::uint16_t>& table : tables_) {
      const auto count = [&](std::uint64_t hash) { return table[mix(hash, key) % table.size()]; };
      for (const CodeLocation site : std::set(sites.begin(), sites.end())) {
        std::uint64_t sightings = 0;
        for (const std::uint64_t value : wanted) sightings += count(Goal{site, value}.hash());
        const std::uint64_t goals = count(site);
        times += goals > 0 ? std::max(goals, sightings) : 0;
      }
    }
    if (times > 0) attempts.push_back({stage, times});
  }
  return attempts;
}

}  // namespace braid::report
