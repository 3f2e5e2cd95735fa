// Owns one emulator process. Nothing that it started outlives this object, or the fuzzer.
#pragma once

#include <sys/wait.h>

#include <optional>
#include <string>

#include <braid/emulator/protocol/launch.hpp>
#include <braid/executors/containment/sandbox.hpp>

namespace braid::detail {

// All that it takes to start one.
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
  EmulatorProcess(const EmulatorProcess&) = delete;
  EmulatorProcess& operator=(const EmulatorProcess&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }

  // The wait status, once the process has ended or has been stopped.
  [[nodiscard]] std::optional<int> status();

  // What the emulator printed while it loaded the program.
  [[nodiscard]] std::string complaints() const;

 private:
  [[nodiscard]] bool gone() { return status() && !WIFSTOPPED(*status_); }
  void ask_to_end();

  UniqueFd complaints_;
  pid_t pid_;
  std::optional<int> status_;
};

}  // namespace braid::detail
