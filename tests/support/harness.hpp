// A fixture that starts the QEMU executor on one command, and runs inputs through it.
#pragma once

#include <map>

#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/framework/command_line/command_line.hpp>

#include "support/targets.hpp"

namespace braid::test {

class Harness {
 public:
  // `words` is a command line: the flags of `braid run`, "--", and the target.
  explicit Harness(const Words& words, bool translates_fast = true);

  Execution run(std::string_view input, const auto&... requests) {
    return executor.run(view_of(input), unlimited_work, requests...);
  }

  // Runs the input, and says how it ended: "exit 0", "crash 11" or "timeout 0".
  std::string ending(std::string_view input);

  // The edges that the last run took, each with the bucket of its hit count.
  std::map<Edge, int> edges();

  [[nodiscard]] std::string status_facts() const;

  std::string notices;
  std::function<bool()> should_stop = [] { return false; };
  Settings settings;
  Session session;
  QemuExecutor<EdgeObserver, TimeObserver, CmpObserver> executor{{}, {}, {}};
};

}  // namespace braid::test
