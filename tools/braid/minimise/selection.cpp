#include "minimise/selection.hpp"

#include <algorithm>
#include <stdexcept>

#include <braid/base/progress_bar.hpp>

namespace braid::minimise {

std::vector<EdgeHit> Selection::features_of(const Replayer::Run& run) {
  constexpr std::uint32_t last_feature = (1 << 24) - 1;
  std::vector<EdgeHit> features;
  features.reserve(run.coverage.size() + 1);
  const auto add = [&](std::uint64_t key) {
    const std::uint32_t feature = features_.try_emplace(key, features_.size()).first->second;
    if (feature > last_feature) throw std::runtime_error("there are too many edges; use --cover");
    features.push_back({feature & last_feature, 1});
  };
  const unsigned ending = run.failed() ? 1U + static_cast<unsigned>(run.finding().kind) : 0;
  for (const EdgeHit hit : run.coverage) {
    add(std::uint64_t{hit.edge} << 16 | (hit_counts_ ? hit.bucket : 0U) << 8 | ending);
  }
  for (const EdgeHit hit : run.features) add(std::uint64_t{hit.edge} << 16 | ending);
  // Two bugs can lie on one path. No edge's key has the top bit.
  if (run.outcome == Outcome::crash && run.group != 0) add(run.group | std::uint64_t{1} << 63);
  std::ranges::sort(features, {}, [](EdgeHit hit) { return +hit.edge; });
  return features;
}

void Selection::add(EntryId input, std::size_t size, const Replayer::Run& run) {
  const std::size_t known = features_.size();
  std::vector<EdgeHit> features = features_of(run);
  const auto id = static_cast<EntryId>(seen_.size());
  seen_.push_back({input, size, path_hash(features)});
  if (size == 0) std::erase_if(features, [&](EdgeHit hit) { return hit.edge < known; });
  cover_.add({.id = id, .file = id, .size = size, .work = run.work}, features);
}

Selection::Choice Selection::choose(const std::function<Replayer::Run(EntryId)>& run_again) {
  cover_.minimise();
  std::vector<Seen> members;
  for (EntryId id = 0; id < seen_.size(); ++id) {
    if (cover_.contains(id)) members.push_back(seen_[id]);
  }
  std::ranges::stable_sort(members, std::greater{}, &Seen::size);

  Choice choice;
  std::vector<std::pair<EntryId, std::vector<EdgeHit>>> steady;
  std::vector<std::uint32_t> takers(features_.size());
  ProgressBar progress("checking", members.size());
  for (const Seen& member : members) {
    std::vector<EdgeHit> features = features_of(run_again(member.input));
    const bool same = path_hash(features) == member.path;
    if (same && member.size > 0) {
      for (const EdgeHit hit : features) ++takers[hit.edge];
      steady.emplace_back(member.input, std::move(features));
    } else {
      choice.inputs.push_back(member.input);
      choice.unsteady += same ? 0 : 1;
    }
    progress.advance();
  }

  for (const auto& [input, features] : steady) {
    if (std::ranges::any_of(features, [&](EdgeHit hit) { return takers[hit.edge] == 1; })) {
      choice.inputs.push_back(input);
    } else {
      for (const EdgeHit hit : features) --takers[hit.edge];
    }
  }
  std::ranges::sort(choice.inputs);
  return choice;
}

}  // namespace braid::minimise
