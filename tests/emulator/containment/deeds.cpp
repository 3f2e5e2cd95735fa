#include "deeds.hpp"

#include <algorithm>
#include <set>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

namespace braid::test {

namespace fs = std::filesystem;

std::string Deeds::run(const Words& scripts, const Words& flags) {
  fs::remove_all(own / "scripts");
  int number = 1000;
  for (const std::string& script : scripts)
    own.write("scripts/" + std::to_string(number++), script);
  const bool timed = std::ranges::count(flags, "--timeout") > 0;
  const Finished result = run_command(
      launcher + Words{"env", "TMPDIR=" + own.path().native(), program("braid"), "run"} + flags +
          (timed ? Words{} : Words{"--timeout", "30000"}) +
          Words{"--no-affinity", "--json", "-i", own / "scripts", "--", target(doer), "@@", mark},
      work.path());
  said = result.err;
  REQUIRE_MESSAGE(result.status == 0, said);

  std::string endings;
  const auto report = nlohmann::json::parse(result.out);
  for (const auto& input : report["inputs"]) {
    CHECK(input["consistent"] == true);
    if (!endings.empty()) endings += ", ";
    endings += input["outcome"].get<std::string>().append(" ").append(input["code"].dump());
  }
  return endings;
}

std::string Deeds::listing_of(const fs::path& folder) {
  std::set<std::string> lines;
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(folder)) {
    std::string line = each.path().native();
    line += std::to_string(static_cast<int>(each.symlink_status().permissions()));
    if (!each.is_symlink() && each.is_regular_file()) {
      line += contents_of(each) + std::to_string(each.last_write_time().time_since_epoch().count());
    }
    lines.insert(line + "\n");
  }
  std::string listing;
  for (const std::string& line : lines) listing += line;
  return listing;
}

std::string exits(std::initializer_list<int> statuses) {
  std::string endings;
  for (const int status : statuses) {
    endings.append(endings.empty() ? "exit " : ", exit ").append(std::to_string(status));
  }
  return endings;
}

}  // namespace braid::test
