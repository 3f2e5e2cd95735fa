// Runs one input after another under the emulator, and says how each crashed. A program that is
// built for AFL++ runs there too.
#pragma once

#include <memory>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/crash.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/base/records/module.hpp>
#include <braid/framework/session.hpp>

namespace braid {

class CrashRunner {
 public:
  struct Result {
    Execution execution;
    std::optional<Crash> crash;  // If it crashed. Compare `crash->group()`.
  };

  // Starts the session's target. The session has to outlive this. Throws UsageError.
  explicit CrashRunner(const Session& session);
  ~CrashRunner();
  CrashRunner(const CrashRunner&) = delete;
  CrashRunner& operator=(const CrashRunner&) = delete;

  // Throws Stopped if the session is to stop.
  [[nodiscard]] Result run(ByteView input, Work limit = unlimited_work);

  // After some runs. Throws UsageError if none of them read its input.
  void verify();

  // What the target has loaded so far.
  [[nodiscard]] std::vector<Module> modules() const;

 private:
  struct Running;

  std::unique_ptr<Running> running_;
};

}  // namespace braid
