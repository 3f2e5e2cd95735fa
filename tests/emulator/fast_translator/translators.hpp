// Runs each input under both translators, and says how they differ.
#pragma once

#include <string>

#include "support/harness.hpp"

namespace braid::test {

class Translators {
 public:
  // `words` is as for a Harness.
  explicit Translators(const Words& words) : fast(words, true), tcg(words, false) {}

  // Empty if the two agree on the outcome, the output, the edges, the work and the logs.
  std::string difference(std::string_view input, const auto&... requests) {
    const std::string ours = account_of(fast, fast.run(input, requests...));
    return first_difference(ours, account_of(tcg, tcg.run(input, requests...)));
  }

  Harness fast;
  Harness tcg;

 private:
  static std::string account_of(Harness& harness, const Execution& execution);
  static std::string first_difference(const std::string& fast, const std::string& tcg);
};

}  // namespace braid::test
