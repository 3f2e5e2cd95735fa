// Owns a program that runs on this CPU, and its process group. The group ends with this object, or
// when the fuzzer dies, even by SIGKILL.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <braid/base/files.hpp>
#include <braid/base/process/child_process.hpp>
#include <braid/executors/target/diagnosis.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::executor_support {

// How to start a NativeProcess.
struct NativePlan {
  std::string program;
  std::vector<std::string> arguments;
  Environment environment;
  std::string cwd;
  std::optional<int> output_fd{};  // Where its standard output goes, if it is shown.
  // Keeps its standard error. That slows a run, so it is only for diagnosing a failure.
  bool keep_error_output = false;
  std::function<bool()> contain{};  // Called in the child, last before exec.
};

// Passes the fuzzer's descriptor `fd` to the program, as number `as`.
struct Handover {
  int fd;
  int as;
};

class NativeProcess {
 public:
  explicit NativeProcess(const NativePlan& plan, std::span<const Handover> handovers = {});
  ~NativeProcess();

  [[nodiscard]] pid_t pid() const { return child_.pid(); }

  // The wait status, once it has ended.
  [[nodiscard]] std::optional<int> status() const { return child_.status(); }

  // The start of what it wrote to standard error, if the plan says to keep that.
  [[nodiscard]] std::string error_output() const;

  // Returns whether it has ended.
  bool wait_for(std::chrono::milliseconds time = std::chrono::seconds(2)) const {
    return child_.wait_for(time);
  }

  // Describes the end of a program that was not ready in time, or has closed its connection.
  [[nodiscard]] StartFailure failure() const;

 private:
  UniqueFd error_file_;
  ChildProcess child_;
  UniqueFd lifeline_;
  std::optional<ChildProcess> group_killer_;  // Kills the group when the lifeline closes.
};

}  // namespace braid::executor_support
