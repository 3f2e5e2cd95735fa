// A scratch directory with the maze and a seed, in which experiments run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/targets.hpp"

namespace braid::test {

using Row = std::map<std::string, std::string>;

struct Laboratory {
  static constexpr const char* maze = "[[target]]\ncommand = './maze @@'\nseeds = 'seeds'\n";

  Laboratory();

  // Writes the experiment file, and gives the command that runs it from another folder.
  [[nodiscard]] Words command(const std::string& experiment,
                              const std::string& output = "out") const;
  [[nodiscard]] Finished attempt(const std::string& experiment) const;
  Finished run(const std::string& experiment, const std::string& output = "out") const;

  // The rows of a CSV file.
  [[nodiscard]] std::vector<Row> table(const std::string& name,
                                       const std::string& output = "out") const;

  TempDir dir;
};

[[nodiscard]] Words column(const std::vector<Row>& rows, const std::string& name);

}  // namespace braid::test
