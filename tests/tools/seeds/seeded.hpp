// A folder with seeds, in which a test runs the `braid` command.
#pragma once

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/targets.hpp"

namespace braid::test {

struct Seeded {
  // One seed for each letter, in this order.
  void seed(std::string_view letters, const std::string& folder = "seeds") const {
    for (std::size_t index = 0; index < letters.size(); ++index) {
      dir.write(folder + "/" + std::to_string(index), letters.substr(index, 1));
    }
  }

  [[nodiscard]] Finished attempt(const Words& words) const {
    return run_command(Words{program("braid")} + words, dir.path());
  }

  Finished braid(const Words& words) const {
    Finished finished = attempt(words);
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return finished;
  }

  [[nodiscard]] static Words fuzz_words(const std::string& execs) {
    return {"fuzz", "--no-affinity", "--seed", "1", "-i", "seeds", "-o", "out", "--execs", execs};
  }

  Finished fuzz(const Words& words, const std::string& execs = "1") const {
    return braid(fuzz_words(execs) + words);
  }

  [[nodiscard]] nlohmann::json json_of(const Words& words) const {
    return nlohmann::json::parse(braid(words).out);
  }

  [[nodiscard]] nlohmann::json stored(const std::string& instance = "default") const {
    return nlohmann::json::parse(contents_of(dir / ("out/" + instance + "/target.json")));
  }

  // The contents of the files in one of the campaign's folders, one after another.
  [[nodiscard]] std::string saved(const std::string& folder) const {
    std::string all;
    for (const auto& file : files_in(dir / ("out/default/" + folder))) all += contents_of(file);
    return all;
  }

  TempDir dir;
  Words waiter = {"--", target("waiter"), "@@"};
  Words viewer = Words{"--env", "VIEWER=1"} + waiter;
};

}  // namespace braid::test
