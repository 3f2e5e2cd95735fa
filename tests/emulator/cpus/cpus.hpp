// The programs under test for other CPUs (tests/targets/cross).
#pragma once

#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace braid::test {

inline const Words other_cpus = {"i386", "arm", "aarch64"};

inline std::string target(std::string cpu, std::string_view name) {
  return target(cpu.append("/").append(name));
}

inline Words command_on(const std::string& cpu, Challenge challenge) {
  challenge.command[0] = target(cpu, challenge.name);
  return challenge.command;
}

// Those that compile for it, but for one that only takes long.
inline std::vector<Challenge> challenges_on(const std::string& cpu) {
  std::vector<Challenge> all = challenges();
  std::erase_if(all, [&](const Challenge& each) {
    return each.name == "slow_start" || !std::filesystem::exists(target(cpu, each.name));
  });
  REQUIRE(all.size() > 40);
  return all;
}

// Whether the fuzzer finds a crash, from 64 zero bytes. `words` ends with "--" and the target.
inline bool finds_crash(std::string_view fuzzer, const Words& words) {
  const TempDir dir;
  const Finished campaign = run_command(
      Words{program(fuzzer), "-i", dir.write("zeros", std::string(64, '\0')), "-o", "out",
            "--no-affinity", "--seed", "1", "--until-crash", "--execs", "20000"} +
          words,
      dir.path());
  return campaign.status == 0 && !files_in(dir / "out/crashes").empty();
}

}  // namespace braid::test
