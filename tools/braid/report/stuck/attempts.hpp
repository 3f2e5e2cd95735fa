// What the stages have tried at a branch, from the counts by which the Frontier backs them off.
#pragma once

#include <string>
#include <vector>

#include <braid/base/records/comparison.hpp>

#include "report/instances.hpp"

namespace braid::report {

struct Attempt {
  std::string stage;
  std::uint64_t times = 0;  // A lower bound on how often the stage came to the branch.

  friend bool operator==(const Attempt&, const Attempt&) = default;
};

class Attempts {
 public:
  explicit Attempts(const std::vector<Instance>& instances);

  // Whether any instance has kept such counts.
  [[nodiscard]] bool recorded() const { return !tables_.empty(); }

  // The counts are filed under a site and a wanted value, so `values` are those that may have been
  // wanted. They are a hash table without keys, and a crowded one can credit a stage falsely.
  [[nodiscard]] std::vector<Attempt> at(const std::vector<CodeLocation>& sites,
                                        std::vector<std::uint64_t> values) const;

 private:
  std::vector<std::string> stages_;
  std::vector<std::vector<std::uint16_t>> tables_;
};

}  // namespace braid::report
