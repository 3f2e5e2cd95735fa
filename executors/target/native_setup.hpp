// What every executor of native code derives from the settings: a core, a scratch directory, a plan
// for the process, and limits.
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

  // Gives the target all of this process's variables, as a harness expects. Call it before the plan
  // is changed.
  void inherit_environment();

  // Makes a sanitizer abort at its first report, and report quickly. The user's own options win
  // unless they would hide a report. `extra` holds further defaults.
  void tune_sanitizers(std::vector<std::string> extra);

  // The plan for an extra process whose standard error is kept, to explain a failure.
  [[nodiscard]] NativePlan diagnostic_plan() const;

  // As they are now, since a slow seed raises the time limit.
  [[nodiscard]] RunLimits limits() const {
    return {std::chrono::milliseconds(target.time_limit_ms()),
            target.memory_mb.value_or(Target::default_memory_mb) << 20};
  }

  [[nodiscard]] std::chrono::seconds start_limit() const { return start_limit_for(limits().time); }

  const Session& session;
  const Target& target;
  std::unique_ptr<CoreClaim> core;
  Scratch scratch;
  NativePlan plan;
  bool always_fork;
};

}  // namespace braid::executor_support
