// A fixture that runs a fuzzer's program, and reads what it leaves behind.
#pragma once

#include <csignal>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/targets.hpp"

namespace braid::test {

inline const Words all_cpus = {"x86_64", "i386", "arm", "aarch64", "mips"};

struct OpenCampaign {
  const Finished& attempt(const Words& words, const Words& variables = {}) {
    last = run_command(Words{"env"} + variables + fuzzer +
                           Words{"--no-affinity", "--seed", "1", "-o", dir / "out"} + words,
                       dir.path());
    return last;
  }

  void fuzz(const Words& words, const Words& variables = {}) {
    std::filesystem::remove_all(dir / "out");
    resume(words, variables);
  }

  void resume(const Words& words, const Words& variables = {}) {
    REQUIRE_MESSAGE(attempt(words, variables).status == 0, last.err);
  }

  [[nodiscard]] std::filesystem::path results() const {
    return dir / (fuzzer.size() > 1 ? "out/default" : "out");
  }

  [[nodiscard]] Words saved(const std::string& folder) const {
    Words contents;
    for (const auto& file : files_in(results() / folder)) contents.push_back(contents_of(file));
    return contents;
  }

  [[nodiscard]] nlohmann::json stats() const {
    return nlohmann::json::parse(contents_of(results() / "stats.json"));
  }

  [[nodiscard]] bool said(std::string_view part) const {
    return contains(last.out + last.err, part);
  }

  // Whether the first crash that was saved aborts the command natively.
  [[nodiscard]] bool has_aborted(const Words& command) const {
    const Words crashes = saved("crashes");
    return !crashes.empty() &&
           native_ending(command, crashes[0]) == "crash " + std::to_string(SIGABRT);
  }

  TempDir dir;
  Words fuzzer = {program("braid"), "fuzz"};
  Finished last;
};

}  // namespace braid::test
