// A fixture that fuzzes one of this folder's targets from one seed.
#pragma once

#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace braid::test {

struct Plateau {
  // Goes on with the campaign in `out`, and returns what the fuzzer has said.
  std::string resume(const Words& flags) const {
    const Finished fuzzer_run =
        run_command(fuzzer +
                    Words{"--no-affinity", "--seed", "1", "-i", dir.write("seeds/seed", seed), "-o",
                          dir / "out"} +
                    flags + Words{"--"} + command);
    REQUIRE_MESSAGE(fuzzer_run.status == 0, fuzzer_run.err);
    return fuzzer_run.err;
  }

  void start_afresh(const Words& flags, const std::string& disabled = "") const {
    std::filesystem::remove_all(dir / "out");
    resume(flags + (disabled.empty() ? Words{} : Words{"--disable", disabled}));
  }

  // Whether a new campaign saves a crash within that many runs.
  bool finds(int runs, const std::string& disabled = "") const {
    start_afresh({"--until-crash", "--execs", std::to_string(runs)}, disabled);
    return !crashes().empty();
  }

  [[nodiscard]] std::vector<std::filesystem::path> crashes() const {
    std::vector<std::filesystem::path> files;
    for (const auto& each : std::filesystem::recursive_directory_iterator(dir / "out")) {
      if (each.path().parent_path().filename() == "crashes" &&
          each.path().filename().native().starts_with("id:")) {
        files.push_back(each);
      }
    }
    return files;
  }

  Words fuzzer = {program("braid"), "fuzz"};
  Words command;
  std::string seed = {1, 0, 0, 0, 5, 0, 0, 0};
  TempDir dir;
};

}  // namespace braid::test
