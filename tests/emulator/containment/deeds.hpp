// Has targets/deeds.c follow scripts under `braid run`, in directories of the test's own.
#pragma once

#include "support/targets.hpp"

namespace braid::test {

// The emulator's, for three CPUs, and the fork server's.
inline const Words all_doers = {"deeds", "deeds_arm", "deeds_i386", "deeds_mips", "deeds_afl"};

struct Deeds {
  // How each script ends: "exit 0, crash 6". They run in one emulator, one after another.
  std::string run(const Words& scripts, const Words& flags = {});

  // Every name under a folder, with its mode and what it holds.
  [[nodiscard]] static std::string listing_of(const std::filesystem::path& folder);

  // The target's processes that are still there.
  [[nodiscard]] std::size_t survivors() const { return processes_with(mark).size(); }

  std::string doer = "deeds";
  Words launcher;
  TempDir work;     // The launch directory.
  TempDir outside;  // Has the canary.
  TempDir own;      // The scripts, and the scratch directory.
  std::string canary = outside.write("canary", "alive");
  std::string mark = own / "mark";
  std::string said;  // By Braid and the target, in the last `run`.
};

[[nodiscard]] std::string exits(std::initializer_list<int> statuses);

}  // namespace braid::test
