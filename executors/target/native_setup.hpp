// What the executors that run native code make of the command line.
#pragma once

#include <memory>

#include <braid/executors/target/core_claim.hpp>
#include <braid/executors/target/executor_options.hpp>
#include <braid/executors/target/native_process.hpp>
#include <braid/executors/target/scratch.hpp>
#include <braid/executors/target/watchdog.hpp>
#include <braid/framework/session.hpp>

namespace braid::executor_support {

// The driver fills in the plan's program and arguments.
struct NativeSetup {
  // Throws UsageError.
  NativeSetup(const Session& current, const ExecutorOptions& options);

  // For a harness, which is the fuzzer's own program. Call it before the plan is changed.
  void inherit_environment();

  // Makes a sanitizer's first report a signal, and quick. The user's own options win, where they
  // do not hide a report. `extra` holds further defaults.
  void tune_sanitizers(std::vector<std::string> extra);

  // For a process that is started to find out what is wrong.
  [[nodiscard]] NativePlan plan_to_listen() const;

  [[nodiscard]] std::chrono::seconds start_limit() const;

  const Session& session;
  const Target& target;
  std::unique_ptr<CoreClaim> core;
  Scratch scratch;
  NativePlan plan;
  RunLimits limits;
  bool always_fork;
};

}  // namespace braid::executor_support
