// The kernel's part of containment (docs/guides/containment.md). None of it needs privileges.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <braid/base/process/landlock.hpp>
#include <braid/executors/containment/syscall_filter.hpp>
#include <braid/executors/target/scratch.hpp>
#include <braid/framework/session.hpp>

namespace braid::executor_support {

class CallBroker;

// Whether Landlock is too old to contain a native target alone, and the fuzzer cannot make up for
// that because it runs under another seccomp supervisor.
[[nodiscard]] bool needs_missing_supervisor();

// Why this machine cannot contain a program that runs natively, if it cannot.
[[nodiscard]] std::optional<std::string> obstacle_to_containment();

// The paths of --allow-write, without links.
[[nodiscard]] std::vector<std::string> writable_paths(const Target& target);

class Sandbox {
 public:
  // `output_fd` is where the target's output is shown, if it is. Throws UsageError.
  Sandbox(Runs runs, const Session& session, const Scratch& scratch, std::optional<int> output_fd,
          Namespace space = Namespace::shared);

  // Call this in a child, between fork and exec. A native child needs a broker to answer its held
  // calls.
  [[nodiscard]] bool enter(const CallBroker* broker = nullptr) const;

  // The paths of --allow-write, with links resolved.
  [[nodiscard]] const std::vector<std::string>& writable() const { return writable_; }

 private:
  std::vector<std::string> writable_;
  Landlock landlock_;
  SyscallFilter filter_;
};

}  // namespace braid::executor_support
