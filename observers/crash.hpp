// Shows how and where the last run crashed or hung.
#pragma once

#include <string_view>

#include <braid/base/records/crash.hpp>

namespace braid {

class CrashObserver {
 public:
  static constexpr std::string_view name = "crash";

  // Null unless the last run crashed.
  [[nodiscard]] const Crash* crash() const { return crash_; }

  // Where the last run was spinning or blocked when it timed out. Null unless it did, and the
  // executor was asked to `record_hangs`.
  [[nodiscard]] const Stack* hang() const { return hang_; }

  // For executors. Both must stay valid until the next run.
  void record(const Crash* crash, const Stack* hang = nullptr) {
    crash_ = crash;
    hang_ = hang;
  }

 private:
  const Crash* crash_ = nullptr;
  const Stack* hang_ = nullptr;
};

}  // namespace braid
