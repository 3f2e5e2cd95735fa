// Finds the names of bugs in what a program prints.
#pragma once

#include <regex>
#include <set>
#include <string>
#include <string_view>

#include "ablate/experiment/words.hpp"

namespace braid::ablate {

class BugPattern {
 public:
  // Throws ExperimentError unless it is a regular expression with a group.
  explicit BugPattern(const Word& pattern);

  // The first group of each match, made printable. A match lies within one line.
  [[nodiscard]] std::set<std::string> names_in(std::string_view output) const;

 private:
  void search(std::string_view line, std::set<std::string>& names) const;

  std::regex expression_;
};

}  // namespace braid::ablate
