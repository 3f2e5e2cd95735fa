// Runs one input without the emulator, to see whether a crash is the program's own.
#pragma once

#include <optional>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/framework/session.hpp>

namespace braid {

// Why this target cannot run natively, or nothing if it can.
[[nodiscard]] std::optional<std::string> obstacle_to_native_run(const Session& session);

struct NativeRun {
  [[nodiscard]] bool repeats(const Finding& finding) const;

  Execution execution;
  bool kept_input = true;         // It neither changed nor removed its input file.
  bool has_crash_status = false;  // A handler may turn a crash into a --crash-exit-code.
  bool still_serves = false;      // It had not ended when the conversation was over.
  std::string obstacle{};  // Why it never got its messages, if so. The run then shows nothing.
};

// No executor may be running this target at the same time. If the session has a socket, the target
// runs in a network namespace, and gets the input there. Throws Stopped.
[[nodiscard]] NativeRun run_natively(const Session& session, ByteView input, FindingKind expected);

}  // namespace braid
