// Shows on standard error how far a long job has come: a bar on a terminal, and otherwise a line
// every few seconds. A job that is over within a moment shows nothing.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace braid {

class ProgressBar {
 public:
  ProgressBar(std::string job, std::uint64_t total) : job_(std::move(job)), total_(total) {}
  ~ProgressBar() { erase(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void advance() { set(done_ + 1); }
  void set(std::uint64_t done, const std::string& remark = {});

  // Clears the bar so that other output can follow. The next step draws it again.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::string job_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_at_ = start_;
  bool on_screen_ = false;
};

// Whether standard error can be drawn on.
[[nodiscard]] bool on_terminal();

}  // namespace braid
