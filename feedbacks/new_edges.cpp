#include <braid/feedbacks/new_edges.hpp>

namespace braid {
namespace {

// How the run ended, without its crash group, which is NewCrashGroup's concern.
Finding ending_of(const Execution& run) {
  Finding ending = run.finding();
  ending.group = 0;
  return ending;
}

}  // namespace

bool NewEdges::is_new(const Execution& run, Coverage coverage) const {
  if (run.outcome == Outcome::exit) return !seen_.has_buckets_of(coverage);
  return !seen_endings_.contains(ending_of(run)) ||
         !(run.is_silent ? seen_when_silent_ : seen_).has_edges_of(coverage);
}

void NewEdges::remember(const Execution& run, Coverage coverage) {
  if (run.outcome != Outcome::exit) seen_endings_.insert(ending_of(run));
  (run.is_silent ? seen_when_silent_ : seen_).insert(coverage);
}

}  // namespace braid
