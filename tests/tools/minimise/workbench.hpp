// A scratch directory in which `braid` runs on the sieve.
#pragma once

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/targets.hpp"

namespace braid::test {

struct Workbench {
  // `words` start with the subcommand, and the target follows them.
  [[nodiscard]] Words command(const Words& words) const {
    return Words{program("braid")} + words + flags + Words{"--"} + subject;
  }

  [[nodiscard]] Finished braid(const Words& words) const {
    return run_command(command(words), dir.path());
  }

  // Returns what it printed.
  std::string succeed(const Words& words) const {
    const Finished result = braid(words);
    REQUIRE_MESSAGE(result.status == 0, result.err);
    return result.out;
  }

  void expect_refusal(const Words& words, const std::string& phrase) const {
    const Finished result = braid(words);
    CHECK(result.status == 2);
    CHECK_MESSAGE(contains(result.err, phrase), result.err);
  }

  [[nodiscard]] int edges_of(const std::string& inputs) const {
    return nlohmann::json::parse(succeed({"run", "--json", "-i", inputs}))["edges"];
  }

  TempDir dir;
  Words flags;
  Words subject = {target("sieve"), "@@"};
};

}  // namespace braid::test
