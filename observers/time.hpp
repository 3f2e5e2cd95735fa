// How long a run took on the clock. That varies from run to run: a part whose decisions should
// repeat uses the run's `work` instead.
#pragma once

#include <chrono>
#include <string_view>

namespace braid {

class TimeObserver {
 public:
  static constexpr std::string_view name = "time";

  [[nodiscard]] std::chrono::nanoseconds elapsed() const { return elapsed_; }

  // For executors.
  void record(std::chrono::nanoseconds elapsed) { elapsed_ = elapsed; }

 private:
  std::chrono::nanoseconds elapsed_{};
};

}  // namespace braid
