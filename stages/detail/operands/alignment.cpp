#include <braid/stages/detail/operands/alignment.hpp>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace braid::operands {

std::vector<Aligned> align(Trace one, Trace other) {
  struct Site {
    std::vector<const Comparison*> others;
    std::uint32_t seen = 0;
    std::size_t latest = 0;
  };
  std::unordered_map<CodeLocation, Site> sites;
  for (const Comparison& each : other) sites[each.site].others.push_back(&each);

  std::vector<Aligned> aligned;
  aligned.reserve(one.size());
  for (const Comparison& each : one) {
    Site& site = sites[each.site];
    if (site.seen > 0) aligned[site.latest].is_last = false;
    site.latest = aligned.size();
    aligned.push_back(
        {&each, site.seen < site.others.size() ? site.others[site.seen] : &each, site.seen, true});
    ++site.seen;
  }
  return aligned;
}

Goal ending_of(Trace trace) {
  // Several sites are hashed, since the last few (such as a stack canary's) are often the same.
  constexpr std::size_t telling = 8;
  CodeLocation sites = 0;
  for (const Comparison& each : trace.last(std::min(trace.size(), telling))) {
    sites = mix(sites, each.site);
  }
  return {sites};
}

Goal reach_of(Trace trace) {
  std::unordered_set<CodeLocation> seen;
  CodeLocation sites = 0;
  for (const Comparison& each : trace) {
    if (seen.insert(each.site).second) sites += mix(0, each.site);
  }
  return {sites};
}

}  // namespace braid::operands
