#include "laboratory.hpp"

#include <sstream>

#include <doctest/doctest.h>

namespace braid::test {
namespace {

Words fields_of(const std::string& line) {
  Words fields(1);
  bool in_quotes = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') {
      in_quotes = !in_quotes;
      if (in_quotes && at > 0 && line[at - 1] == '"') fields.back() += '"';
    } else if (line[at] == ',' && !in_quotes) {
      fields.emplace_back();
    } else {
      fields.back() += line[at];
    }
  }
  return fields;
}

}  // namespace

Laboratory::Laboratory() {
  for (const char* name : {"maze", "maze_afl"}) std::filesystem::copy(target(name), dir / name);
  dir.write("seeds/seed", std::string(32, 'x'));
}

Words Laboratory::command(const std::string& experiment, const std::string& output) const {
  return {program("braid"), "ablate", dir.write("study.toml", experiment), "-o", dir / output};
}

Finished Laboratory::attempt(const std::string& experiment) const {
  return run_command(command(experiment));
}

Finished Laboratory::run(const std::string& experiment, const std::string& output) const {
  Finished result = run_command(command(experiment, output));
  REQUIRE_MESSAGE(result.status == 0, result.err);
  return result;
}

std::vector<Row> Laboratory::table(const std::string& name, const std::string& output) const {
  std::istringstream text(contents_of(dir.path() / output / (name + ".csv")));
  std::string line;
  std::getline(text, line);
  const Words header = fields_of(line);
  std::vector<Row> rows;
  while (std::getline(text, line)) {
    const Words fields = fields_of(line);
    REQUIRE(fields.size() == header.size());
    Row& row = rows.emplace_back();
    for (std::size_t at = 0; at < fields.size(); ++at) row[header[at]] = fields[at];
  }
  return rows;
}

Words column(const std::vector<Row>& rows, const std::string& name) {
  Words values;
  for (const Row& row : rows) values.push_back(row.at(name));
  return values;
}

}  // namespace braid::test
