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
    const auto account = [&](Harness& harness) {
      return account_of(harness, harness.executor.run(view_of(input), most_work, requests...));
    };
    const std::string ours = account(fast);
    return first_difference(ours, account(tcg));
  }

  Harness fast;
  Harness tcg;
  Work most_work = unlimited_work;

 private:
  static std::string account_of(Harness& harness, const Execution& execution);
  static std::string first_difference(const std::string& fast, const std::string& tcg);
};

}  // namespace braid::test
