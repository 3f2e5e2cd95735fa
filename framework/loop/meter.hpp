// Measures a campaign's time, executions and cycles. A session is one run of the fuzzer, and a
// campaign is all the sessions in one output directory.
#pragma once

#include <algorithm>
#include <chrono>
#include <string>

#include <braid/framework/status.hpp>

namespace braid::framework::loop {

class Meter {
 public:
  // Call this once `totals` holds the figures of the earlier sessions.
  void continue_from_totals();

  [[nodiscard]] double session_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  [[nodiscard]] std::uint64_t session_execs() const { return totals.execs - execs_at_start_; }

  // "time:MS,execs:N", for the name of a file that is saved now.
  [[nodiscard]] std::string moment() const;

  void count_find();
  void time_run(std::chrono::nanoseconds time) { slowest_run = std::max(slowest_run, time); }

  // A cycle is as many turns as the corpus has entries, whatever the scheduler's order.
  void begin_cycle(std::size_t queue_size);
  void count_turn(std::size_t corpus_size, std::size_t queue_size);

  // Brings the time up to date, and puts the totals and the speed into the status.
  void report(Status& status);

  Totals totals;
  std::chrono::nanoseconds slowest_run{};

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double seconds_at_start_ = 0;
  std::uint64_t execs_at_start_ = 0;

  std::size_t turns_in_cycle_ = 0;
  std::size_t queue_size_at_cycle_ = 0;

  double speed_ = 0;
  double speed_measured_at_ = 0;
  std::uint64_t execs_when_measured_ = 0;
};

}  // namespace braid::framework::loop
