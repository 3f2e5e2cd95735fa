#include "ablate/results/ranking.hpp"

#include <algorithm>

namespace braid::ablate {
namespace {

// Empty if the target does not count.
Sample medians_on(std::span<const Cell> cells, const Measure& measure) {
  Sample medians;
  for (const Cell& cell : cells) {
    const std::optional<double> median = cell.median(measure.of);
    if (!median) return {};
    medians.push_back(*median);
  }
  const double nothing = measure.lower_is_better ? never : 0;
  return std::ranges::count(medians, nothing) == std::ssize(medians) ? Sample() : medians;
}

double score_of(double value, const Sample& all, const Measure& measure) {
  const double best = measure.lower_is_better ? std::ranges::min(all) : std::ranges::max(all);
  if (value == best) return 100;
  return 100 * (measure.lower_is_better ? best / value : value / best);
}

}  // namespace

std::optional<Ranking> ranking_of(const Analysis& analysis, const Measure& measure) {
  Sample scores(analysis.experiment.variants.size());
  std::vector<Sample> blocks;
  for (const Subject& subject : analysis.experiment.subjects) {
    const Sample medians = medians_on(analysis.cells_of(subject), measure);
    if (medians.empty()) continue;
    Sample& block = blocks.emplace_back();
    for (std::size_t index = 0; index < medians.size(); ++index) {
      scores[index] += score_of(medians[index], medians, measure);
      block.push_back(measure.lower_is_better ? medians[index] : -medians[index]);
    }
  }
  if (blocks.size() < 2 || scores.size() < 2) return std::nullopt;
  for (double& score : scores) score /= static_cast<double>(blocks.size());
  return Ranking{&measure, blocks.size(), friedman_test(blocks), scores};
}

}  // namespace braid::ablate
