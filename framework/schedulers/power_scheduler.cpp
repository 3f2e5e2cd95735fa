#include <braid/framework/schedulers/power_scheduler.hpp>

#include <algorithm>
#include <numeric>

namespace braid {
namespace {

// The executions in a turn on an entry of median cost, and the bounds for all entries.
constexpr std::uint64_t usual_budget = 256;
constexpr std::uint64_t smallest_budget = 8;
constexpr std::uint64_t largest_budget = 512;
// The stages of a slow target take turns sooner.
constexpr Work longest_turn = 250 * work_per_millisecond;
// A new favoured entry is the likeliest to lead further.
constexpr std::uint64_t first_turn_factor = 2;

// Only one run in this many is counted. That ranks the edges just as well, and costs next to
// nothing.
constexpr std::uint64_t runs_per_sample = 8;
// Added to each count, so that chance does not rank the edges that have hardly been sampled.
constexpr std::uint64_t prior_samples = 16;
// An edge stays rare if few mutants keep it, or if it is masked as unstable. So that it cannot hold
// the campaign for ever, each turn of its champion counts as though half the runs had taken it.
constexpr std::uint64_t samples_per_turn = usual_budget / runs_per_sample / 2;
// Weighing visits every edge and entry, so it is done once in this many turns.
constexpr std::uint64_t turns_per_weighing = 16;
// One turn in this many ignores the weights.
constexpr std::size_t turns_per_wildcard = 5;

}  // namespace

void PowerScheduler::add(const EntryInfo& entry, Coverage coverage) {
  if (entry.transient()) return;
  durable_.push_back(entry.id);
  if (favoured_.add(entry, coverage) && entry.turns == 0) pending_.push_back(entry.id);
  edge_runs_.resize(favoured_.champions().size());
}

void PowerScheduler::observe(Coverage coverage) {
  if (++runs_ % runs_per_sample != 0) return;
  for (const EdgeHit hit : coverage) {
    if (hit.edge < edge_runs_.size()) ++edge_runs_[hit.edge];
  }
}

Turn PowerScheduler::next(std::span<const EntryInfo> corpus, Random& random) {
  if (turns_until_weighing_-- == 0) weigh(corpus);
  if (!pending_.empty()) {
    std::swap(random.pick(pending_), pending_.back());
    const EntryId id = pending_.back();
    pending_.pop_back();
    if (wins_turn(corpus[id], random)) return {id, first_turn_factor * budget_for(corpus[id])};
  }
  EntryId id = draw(corpus, random);
  while (!wins_turn(corpus[id], random)) id = draw(corpus, random);
  return {id, budget_for(corpus[id])};
}

void PowerScheduler::weigh(std::span<const EntryInfo> corpus) {
  turns_until_weighing_ = std::min<std::uint64_t>(turns_per_weighing, corpus.size()) - 1;
  if (favoured_.stale()) favoured_.minimise();
  pending_.clear();
  std::vector<Work> costs;
  for (const EntryId id : durable_) {
    if (favoured_.contains(id) && corpus[id].turns == 0) pending_.push_back(id);
    costs.push_back(cost_of_runs(1, corpus[id].work));
  }
  const auto median = costs.begin() + (std::ssize(costs) - 1) / 2;
  std::ranges::nth_element(costs, median);
  typical_cost_ = *median;

  std::vector<double>& weights = cumulative_weights_;
  weights.assign(corpus.size(), 0);
  for (std::size_t edge = 0; edge < edge_runs_.size(); ++edge) {
    const EntryId champion = favoured_.champions()[edge];
    if (champion == SetCover::nobody) continue;
    const std::uint64_t charged =
        samples_per_turn * corpus[champion].turns * length_of_turn(corpus[champion]);
    weights[champion] += 1 / static_cast<double>(prior_samples + charged + edge_runs_[edge]);
  }
  std::partial_sum(weights.begin(), weights.end(), weights.begin());
}

EntryId PowerScheduler::draw(std::span<const EntryInfo> corpus, Random& random) const {
  const double total = cumulative_weights_.back();
  if (total == 0 || random.one_in(turns_per_wildcard)) {
    // Transient entries can outnumber the others many times over, so one of the two candidates is
    // always durable.
    const EntryInfo& one = corpus[random.pick(durable_)];
    const EntryInfo& other = random.pick(corpus);
    return one.turns <= other.turns || random.one_in(2) ? one.id : other.id;
  }
  const auto drawn = std::ranges::lower_bound(cumulative_weights_, (1 - random.fraction()) * total);
  return static_cast<EntryId>(drawn - cumulative_weights_.begin());
}

Work PowerScheduler::usual_turn() const {
  return std::min(usual_budget * typical_cost_, longest_turn);
}

// In usual turns. Even the smallest budget can make a slow entry's turn long.
std::uint64_t PowerScheduler::length_of_turn(const EntryInfo& entry) const {
  const Work usual = std::max(usual_turn(), smallest_budget * typical_cost_);
  return std::max<Work>(1, smallest_budget * entry.cost() / usual);
}

// An entry whose turns are long gets that many fewer.
bool PowerScheduler::wins_turn(const EntryInfo& entry, Random& random) const {
  const std::uint64_t length = length_of_turn(entry);
  return length == 1 || random.one_in(length);
}

std::uint64_t PowerScheduler::budget_for(const EntryInfo& entry) const {
  return std::clamp(usual_turn() / entry.cost(), smallest_budget, largest_budget);
}

void PowerScheduler::report(Status& status) const {
  status.favoured = favoured_.size();
  status.pending_favoured = pending_.size();
}

}  // namespace braid
