// What an executor needs around it outside a campaign: settings, a way to warn, and Ctrl-C.
#pragma once

#include <cstdint>

#include <braid/base/bytes.hpp>
#include <braid/base/process/interrupt.hpp>
#include <braid/framework/session.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid {

// A session has to outlive the executor that is started with it.
class ToolSession {
 public:
  explicit ToolSession(Target target);

  [[nodiscard]] const Session& session() const { return session_; }
  [[nodiscard]] Target& target() { return settings_.target; }

  // Throws Stopped once the user has asked to stop.
  void check_interrupt() const;

 private:
  Settings settings_;
  Interrupt interrupt_;
  Session session_;
};

// Throws UsageError if the file cannot be read, or is too large.
[[nodiscard]] Bytes read_input(const InputFile& file, std::uint64_t max_len);

}  // namespace braid
