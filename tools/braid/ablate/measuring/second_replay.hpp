// Runs a trial's finds once more, on the program or on another build of it. This always happens
// under the emulator, which contains a build of any kind.
#pragma once

#include <string>

#include <braid/framework/store/input_files.hpp>

#include "replay/replayer.hpp"

namespace braid::ablate {

// An input that a trial has saved.
struct Find {
  InputFile file;
  double moment = 0;  // In the budget's unit.
  bool said_to_crash = false;

  // The first replay sets these.
  bool crashes = false;
  std::string oracle{};  // The one that has objected to it.
};

// How the first replay has run the target, with what it has learnt from the seeds.
struct ReplaySetup {
  // Another build runs under the program's name, since a program may act on that.
  [[nodiscard]] ReplaySetup with(const std::string& build) const;

  Target target;
  executor_support::ExecutorOptions options;
};

class SecondReplay {
 public:
  // Throws UsageError if the program cannot run.
  explicit SecondReplay(const ReplaySetup& setup);

  // The run has ample time, because an instrumented build is slower. Throws Stopped.
  Replayer::Run run(const Find& find);

  [[nodiscard]] std::vector<Module> modules() const { return replayer_.modules(); }
  [[nodiscard]] const Session& session() const { return quiet_; }

 private:
  ToolSession tool_;
  Session quiet_;  // The first replay has given the notices.
  Replayer replayer_{Replayer::Emulate::always};
};

}  // namespace braid::ablate
