// Owns a program that runs on this CPU, and its process group.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <braid/base/files.hpp>
#include <braid/base/process/group_keeper.hpp>
#include <braid/executors/target/diagnosis.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::detail {

// All that it takes to start one.
struct NativePlan {
  std::string program;
  std::vector<std::string> arguments;
  Environment environment;
  std::string cwd;
  std::optional<int> output_fd{};  // Where its standard output goes, if it is shown.
  // Only for a process that is started to find out what is wrong: writing costs a run some time.
  bool keep_complaints = false;
  std::function<bool()> contain{};  // Called in the child, last before exec.
};

// A descriptor of the fuzzer's, and the number that the program gets it under.
struct Handover {
  int fd;
  int as;
};

class NativeProcess {
 public:
  explicit NativeProcess(const NativePlan& plan, std::span<const Handover> handovers = {});
  ~NativeProcess();
  NativeProcess(const NativeProcess&) = delete;
  NativeProcess& operator=(const NativeProcess&) = delete;

  [[nodiscard]] pid_t pid() const { return pid_; }

  // The wait status, once it has ended.
  [[nodiscard]] std::optional<int> status() const;

  // The start of what it wrote to standard error, if the plan says to keep that.
  [[nodiscard]] std::string complaints() const;

  // Gives it a moment, no more.
  void await_end() const;

  // For a program that was not ready in time, or has hung up.
  [[nodiscard]] StartFailure failure() const;

 private:
  UniqueFd complaints_;
  pid_t pid_;
  std::optional<GroupKeeper> keeper_;
};

}  // namespace braid::detail
