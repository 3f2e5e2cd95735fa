// Runs each new entry of `queue/` a few more times, and masks the features that do not repeat.
// Otherwise a target's own randomness would pass for new coverage, and fill the corpus.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include <braid/framework/context.hpp>
#include <braid/framework/status.hpp>
#include <braid/observers/edges.hpp>

namespace braid {

class Calibrate {
 public:
  static constexpr std::string_view name = "calibrate";
  using Observers = Types<EdgeObserver>;

  // Calibrates every entry added since the last turn, not just the current one. An entry may wait
  // long for its turn, and its unstable edges would meanwhile let more noise into the corpus.
  void run(auto& context) {
    for (; next_ < context.corpus().size(); ++next_) {
      const EntryInfo entry = context.corpus().infos()[next_];
      if (entry.transient()) continue;
      // While all is stable, a run that repeats the path of the first is proof enough.
      const auto& input = context.corpus().input(next_);
      if (variable_ == 0 && next_ >= entries_before_trust && repeats(entry, input, context))
        continue;
      calibrate(input, context);
    }
  }

  void report(Status& status) const { status.variable = variable_; }

 private:
  static constexpr int usual_runs = 3;
  // An entry that has shown one unstable edge probably has more, and rarer ones.
  static constexpr int unstable_runs = 16;

  static constexpr EntryId entries_before_trust = 64;

  static bool repeats(const EntryInfo& entry, const auto& input, auto& context) {
    return context.evaluate(input).path() == entry.path;
  }

  void calibrate(const auto& input, auto& context) {
    std::vector<EdgeHit> previous;
    std::vector<EdgeHit> previous_features;
    for (int done = 0, runs = usual_runs; done < runs; ++done) {
      const auto run = context.evaluate(input);
      if (run.outcome != Outcome::exit) return;  // A partial run cannot be compared.
      EdgeObserver& edges = observer<EdgeObserver>(run);
      if (done > 0 &&
          edges.mask_differences(previous) + context.mask_features(previous_features) > 0) {
        variable_ += std::exchange(runs, unstable_runs) == usual_runs;
      }
      previous.assign(edges.coverage().begin(), edges.coverage().end());
      const Coverage features = context.last_run().features;
      previous_features.assign(features.begin(), features.end());
    }
  }

  EntryId next_ = 0;
  std::uint64_t variable_ = 0;  // Entries that have shown an unstable edge.
};

}  // namespace braid
