// A short campaign on one of this folder's programs, for the commands that read one.
#pragma once

#include "support/command.hpp"
#include "tools/report/browser.hpp"

namespace braid::test {

// Shared by all tests.
[[nodiscard]] Browser& browser();

[[nodiscard]] std::string report_target(const std::string& name);

class Campaign {
 public:
  explicit Campaign(const Words& seeds = {"a seed of forty bytes, for the hash test"});

  [[nodiscard]] const TempDir& folder() const { return folder_; }

  // `fuzzer` is its name and its flags. The seeds, the output and a seed for chance are added.
  [[nodiscard]] Words command(Words fuzzer, const Words& target) const;
  void run(const Words& fuzzer, const Words& target) const;
  // `braid fuzz`, without the solver, on which a hash would be wasted.
  void fuzz(const Words& target, int execs = 1) const;

  // Runs `braid` in the campaign's folder, where the output is "out".
  [[nodiscard]] Finished braid(const Words& words) const;

  // Writes the report, opens it in the browser, and returns its text.
  std::string report() const;
  [[nodiscard]] std::string coverage(const std::string& format) const;

 private:
  TempDir folder_;
};

}  // namespace braid::test
