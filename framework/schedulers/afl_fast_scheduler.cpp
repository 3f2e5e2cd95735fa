#include <braid/framework/schedulers/afl_fast_scheduler.hpp>

#include <algorithm>
#include <cmath>

namespace braid::detail {
namespace {

// AFL's and AFLFast's constants.
constexpr double usual_energy = 256;
constexpr double least_energy = 16;
constexpr double largest_factor = 32;
constexpr std::size_t odds_against_unfavoured = 20;

}  // namespace

void AflFast::add(const EntryInfo& entry, Coverage coverage) {
  paths_.resize(std::max<std::size_t>(paths_.size(), entry.id + 1));
  paths_[entry.id] = path_hash(coverage);
  runs_.try_emplace(paths_[entry.id], 1);
  // It has had no turn, so it goes before all that have.
  if (favoured_.add(entry, coverage) && entry.turns == 0 && !cycle_.empty()) {
    cycle_.push_back(entry.id);
  }
}

void AflFast::observe(Coverage coverage) {
  if (const auto known = runs_.find(path_hash(coverage)); known != runs_.end()) ++known->second;
}

Turn AflFast::next(std::span<const EntryInfo> corpus, Random& random) {
  if (cycle_.empty()) start_cycle(corpus, random);
  const EntryInfo& entry = corpus[cycle_.back()];
  cycle_.pop_back();
  const double speed = std::clamp(mean_cost_ / static_cast<double>(entry.cost()), 0.1, 3.0);
  const double energy = usual_energy * speed * std::min(factor_for(entry), largest_factor);
  return {entry.id, static_cast<std::uint64_t>(std::max(energy, least_energy))};
}

void AflFast::start_cycle(std::span<const EntryInfo> corpus, Random& random) {
  if (favoured_.stale()) favoured_.minimise();
  mean_runs_ = mean_cost_ = 0;
  for (const EntryInfo& entry : corpus) {
    mean_runs_ += static_cast<double>(runs_on_path_of(entry.id));
    mean_cost_ += static_cast<double>(entry.cost());
    if (favoured_.contains(entry.id) || random.one_in(odds_against_unfavoured)) {
      cycle_.push_back(entry.id);
    }
  }
  mean_runs_ /= static_cast<double>(corpus.size());
  mean_cost_ /= static_cast<double>(corpus.size());
  if (cycle_.empty()) cycle_.push_back(random.pick(corpus).id);
  std::ranges::sort(cycle_, std::greater{}, [&](EntryId id) {
    return std::tuple(corpus[id].turns, runs_on_path_of(id), id);
  });
}

double AflFast::factor_for(const EntryInfo& entry) const {
  const auto s = static_cast<double>(entry.turns);
  const auto f = static_cast<double>(runs_on_path_of(entry.id));
  switch (schedule_) {
    case PowerSchedule::explore:
      return 1;
    case PowerSchedule::exploit:
      return largest_factor;
    case PowerSchedule::coe:
      return f > mean_runs_ ? 0 : std::exp2(s);
    case PowerSchedule::fast:
      return std::exp2(s) / f;
    case PowerSchedule::lin:
      return s / f;
    case PowerSchedule::quad:
      return s * s / f;
  }
  return 1;
}

}  // namespace braid::detail
