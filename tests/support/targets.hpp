// The programs under test (tests/targets). A test that uses them lists test_targets under NEEDS.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/command.hpp"

namespace braid::test {

// The path of a built program or library.
[[nodiscard]] std::string target(std::string_view name);

// A small program that aborts on exactly one kind of input, and exits on 64 zero bytes.
struct Challenge {
  std::string name;
  std::string group;  // "io" or "logic".
  Words command;      // With "@@", unless it reads standard input.
  std::string solution;
};

[[nodiscard]] std::vector<Challenge> challenges();
[[nodiscard]] Challenge challenge(std::string_view name);

// How a command ends without an emulator: "exit 0" or "crash 11". "@@" stands for the input.
[[nodiscard]] std::string native_ending(Words command, std::string_view input);

// A real program from Debian, with its folder of seeds in bench/seeds.
struct Benchmark {
  std::string name;
  Words command;
  std::string seeds;
};

[[nodiscard]] std::vector<Benchmark> benchmarks();

// A scratch directory with copies of Braid's programs, which an ordinary user can run wherever the
// build is. If the tests run as root, `run` switches to such a user, because programs such as
// tcpdump behave differently for root.
class OrdinaryUser {
 public:
  OrdinaryUser();

  [[nodiscard]] const TempDir& home() const { return home_; }

  // Copies a file or a folder in, and returns the copy's path.
  std::string bring(const std::string& path) const;

  // `words` starts with the name of one of Braid's programs, or a path.
  Finished run(Words words) const;

 private:
  TempDir home_;
};

}  // namespace braid::test
