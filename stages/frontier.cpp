#include <braid/stages/frontier.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace braid {
namespace {

constexpr std::size_t met_size = 1 << 23;
constexpr std::size_t sightings_size = 1 << 20;
// More inputs that reach a branch would add little to the chance of getting past it.
constexpr std::uint8_t entries_per_branch = 8;
// A comparison with a pointer or a counter yields endless new goals, so beyond this many a site's
// new goals are backed off too. The number is enough for a large table of keywords.
constexpr std::uint32_t free_goals = 256;
constexpr std::size_t odds_after_crash = 32;

std::uint16_t count_one(std::uint16_t& count) {
  return count == std::numeric_limits<std::uint16_t>::max() ? count : ++count;
}

std::uint8_t distance_in(const Comparison& comparison) {
  const auto [low, high] = std::minmax(comparison.left, comparison.right);
  return static_cast<std::uint8_t>(std::bit_width(high - low));
}

std::uint64_t operands_in(const Comparison& comparison) {
  return mix(comparison.left, comparison.right);
}

}  // namespace

void Frontier::Site::compare_with_earlier(EntryId entry, const Comparison& comparison) {
  if (const std::uint8_t now = distance_in(comparison); now < distance) {
    distance = now;
    nearest_entry = entry;
  }
  if (only_operands && only_operands != operands_in(comparison)) {
    only_operands.reset();
    if (last_entry != entry) nearest_entry = entry;
  }
}

void Frontier::declare(Declarations& declarations) {
  declarations.counter("open", open_);
  declarations.counter("closed", closed_);
}

void Frontier::survey(EntryId entry, std::span<const Comparison> comparisons) {
  met_.resize(met_size);
  if (entry < reached_.size()) surveyed_late_.push_back(entry);
  reached_.resize(std::max<std::size_t>(reached_.size(), entry + 1U));
  if (sites_.empty()) closed_ = 0;  // A resumed campaign counts again.

  for (const Comparison& comparison : comparisons) {
    if (comparison.relation == Relation::truncation) continue;
    // A comparison of floats may be a test for equality.
    const bool equality = comparison.relation == Relation::equality || !comparison.of_integers();
    const auto [found, is_new] = branches_.try_emplace(comparison.site, sites_.size());
    if (is_new) {
      sites_.push_back({.equality = equality,
                        .distance = distance_in(comparison),
                        .only_operands = operands_in(comparison)});
    }
    Site& site = sites_[found->second];
    if (site.equality && comparison.left == comparison.right) {
      met_[Goal{comparison.site, comparison.left}.hash() % met_size] = true;
    }
    if (site.closed()) continue;

    (comparison.holds ? site.held : site.failed) = true;
    if (site.closed()) {
      ++closed_;
      continue;
    }
    site.compare_with_earlier(entry, comparison);
    if ((site.entries < entries_per_branch || site.nearest_entry == entry) &&
        (is_new || site.last_entry != entry)) {
      ++site.entries;
      site.last_entry = entry;
      reached_[entry].push_back(found->second);
    }
  }
  open_ = sites_.size() - closed_;
}

const Frontier::Site* Frontier::find(CodeLocation site) const {
  const auto found = branches_.find(site);
  return found == branches_.end() ? nullptr : &sites_[found->second];
}

bool Frontier::is_open(CodeLocation site) const {
  const Site* known = find(site);
  return known != nullptr && !known->closed();
}

bool Frontier::is_closed(CodeLocation site) const {
  const Site* known = find(site);
  return known != nullptr && known->closed();
}

// One site can compare with every word of a table, so for an equality the value counts too.
bool Frontier::is_met(Goal goal) const {
  const Site* site = find(goal.site);
  return site != nullptr && site->closed() && (!site->equality || met_[goal.hash() % met_size]);
}

std::span<const Frontier::Branch> Frontier::open_branches_of(EntryId entry) {
  if (entry >= reached_.size()) return {};
  std::erase_if(reached_[entry], [this](Branch branch) { return sites_[branch].closed(); });
  return reached_[entry];
}

void Frontier::note_crash(Goal goal) {
  crashed_.resize(met_size);
  crashed_[goal.hash() % met_size] = true;
}

bool Frontier::admit(Goal goal, Backoff backoff, Random& random) {
  if (!crashed_.empty() && crashed_[goal.hash() % met_size] && !random.one_in(odds_after_crash))
    return false;
  sightings_.resize(sightings_size);
  std::uint16_t& sightings = sightings_[mix(goal.hash(), backoff.key) % sightings_size];
  std::uint16_t& goals = sightings_[mix(goal.site, backoff.key) % sightings_size];
  if (sightings == 0 && random.below(count_one(goals)) >= free_goals) return false;
  const std::size_t drawn = random.below(count_one(sightings));
  return drawn < backoff.free_sightings && (4 * drawn < backoff.free_sightings || !is_met(goal));
}

}  // namespace braid
