// The contents of an experiment file, with each sweep expanded into its variants.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ablate/experiment/words.hpp"

namespace braid::ablate {

struct Budget {
  enum class Unit : bool { seconds, execs };

  [[nodiscard]] bool is_time() const { return unit == Unit::seconds; }
  // Its key in the file, which is also its placeholder and its flag.
  [[nodiscard]] std::string key() const { return is_time() ? "time" : "execs"; }
  // "300 seconds".
  [[nodiscard]] std::string text() const;

  Unit unit = Unit::seconds;
  std::uint64_t amount = 0;
};

// How a target's bugs are told apart. By default they are the groups of its own crashes.
struct BugRules {
  [[nodiscard]] bool given() const { return !judge.text.empty() || !pattern.text.empty(); }

  Word judge{};    // Another build, which runs in the program's place.
  Word pattern{};  // A regular expression whose first group names a bug in the output.
  Word listed{};   // A file of the names that count.
};

// A [[target]]: a program under test.
struct Subject {
  static constexpr std::size_t default_seed_size = 16;  // In zero bytes, as for a campaign.

  Word name;
  std::vector<Word> command{};
  Word seeds{};
  std::vector<Word> flags{};    // For Braid's fuzzers and the measure.
  std::vector<Word> measure{};  // For the measure alone.
  Placeholders vars{};
  Word coverage{};              // A build for gcov or llvm-cov.
  std::vector<Word> sources{};  // Patterns for the files of that build that count.
  BugRules bugs{};
};

// One process of a trial.
struct Member {
  [[nodiscard]] bool uses(std::string_view placeholder) const;
  // The number of cores that it needs: one, unless it is a fuzzer with -j.
  [[nodiscard]] std::size_t cores() const;

  bool braid_built = false;  // If so, it gets flags for the seeds, output, budget and target.
  std::vector<Word> words{};
  std::vector<Word> environment{};  // NAME=VALUE.
  Word after{};                     // A path that must exist before it starts.
};

struct Variant {
  [[nodiscard]] std::size_t cores() const;

  Word name;
  std::vector<Member> members{};
};

struct Experiment {
  static constexpr std::size_t max_variants = 256;
  static constexpr std::uint64_t max_trials = 1000;  // Of one variant on one target.
  static constexpr std::uint64_t max_total_trials = 100'000;

  // Throws ExperimentError. It looks at nothing but the text. `scale` names a [scale.NAME].
  [[nodiscard]] static Experiment parse(std::string_view text, std::string_view scale = {});

  std::string title;
  std::string scale;
  std::uint64_t trials = 10;
  std::uint64_t first_seed = 1;
  Budget budget;
  std::size_t baseline = 0;
  bool all_pairs = false;
  std::vector<Word> counters;  // "part.counter", from stats.json.
  Words lower_is_better;       // Some of the counters.
  Words environment;
  std::vector<Subject> subjects;
  std::vector<Variant> variants;
};

// One run of one variant on one target.
struct Trial {
  const Experiment* experiment = nullptr;
  const Subject* subject = nullptr;
  const Variant* variant = nullptr;
  std::uint64_t number = 1;

  [[nodiscard]] std::uint64_t seed() const { return experiment->first_seed + number - 1; }
  // "trial 3 of 'havoc' on 'readelf'".
  [[nodiscard]] std::string text() const;
};

// Lists the trials round by round, so that a change in the machine's load affects all variants
// alike.
[[nodiscard]] std::vector<Trial> trials_of(const Experiment& experiment);

}  // namespace braid::ablate
