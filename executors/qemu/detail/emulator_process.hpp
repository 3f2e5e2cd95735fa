// Owns one emulator process. Nothing that it started outlives this object, or the fuzzer.
#pragma once

#include <optional>
#include <string>

#include <braid/base/process/child_process.hpp>
#include <braid/emulator/protocol/launch.hpp>
#include <braid/executors/containment/sandbox.hpp>

namespace braid::detail {

using namespace executor_support;

// How to start an EmulatorProcess.
struct EmulatorPlan {
  std::string emulator;
  protocol::Launch launch;
  std::string cwd;
  std::string stdin_path;
  std::optional<int> output_fd;  // Where the target's standard output goes, if it is shown.
  std::optional<Sandbox> sandbox;
};

class EmulatorProcess {
 public:
  EmulatorProcess(const EmulatorPlan& plan, int channel_id);
  ~EmulatorProcess();

  [[nodiscard]] pid_t pid() const { return child_.pid(); }

  // The wait status, once the process has ended or has been stopped.
  [[nodiscard]] std::optional<int> status() const { return child_.status_or_stop(); }

  // What the emulator printed while it loaded the program.
  [[nodiscard]] std::string error_output() const;

 private:
  UniqueFd error_file_;
  ChildProcess child_;
};

}  // namespace braid::detail
