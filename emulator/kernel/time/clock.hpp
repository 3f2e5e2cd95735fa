// The guest's time, which is virtual. It starts at a fixed date, and work moves it. When every
// thread waits, it skips to the next deadline. It is a value, so each run starts from the same one.
//
// Once the guest waits for something whose pace is the host's, such as a terminal or a program that
// runs natively, the clock runs freely: it follows the host's clock, and nothing is skipped.
#pragma once

#include <ctime>

#include <braid/emulator/kernel/time/guest_time.hpp>

namespace braid::runtime {

class Clock {
 public:
  static constexpr std::int64_t epoch_seconds = 1'767'225'600;  // 1 January 2026.

  Result clock_gettime(const Syscall& call);
  Result clock_getres(const Syscall& call);
  Result gettimeofday(const Syscall& call);
  Result time(const Syscall& call);
  Result getrusage(const Syscall& call);
  Result times(const Syscall& call);
  [[nodiscard]] std::uint64_t timestamp_counter() {
    return static_cast<std::uint64_t>(read(CLOCK_MONOTONIC).count());
  }

  // Since the program started. Deadlines are on one of these two scales.
  [[nodiscard]] Duration elapsed() const {
    return free_since_ ? elapsed_ + (protocol::Clock::now() - *free_since_) : elapsed_;
  }
  [[nodiscard]] Duration cpu_time() const { return cpu_time_; }

  [[nodiscard]] static bool counts_cpu_time(clockid_t clock) {
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
  }
  [[nodiscard]] static bool exists(clockid_t clock) { return clock <= CLOCK_TAI; }

  // What that clock showed when its scale was at zero.
  [[nodiscard]] static Duration origin_of(clockid_t clock);

  void count_work(Work work) {
    compute(static_cast<Duration::rep>(work) * Duration(1'000'000 / work_per_millisecond));
  }
  void compute(Duration length) {
    cpu_time_ += length;
    if (!free_since_) elapsed_ += length;
  }
  void skip(Duration length) { elapsed_ += length; }

  [[nodiscard]] bool runs_freely() const { return free_since_.has_value(); }
  void run_freely() { free_since_ = free_since_.value_or(protocol::Clock::now()); }

  // A clock that runs freely must not count the time from the snapshot to the start of a run.
  void pause() {
    elapsed_ = elapsed();
    resume();
  }
  void resume() {
    if (free_since_) free_since_ = protocol::Clock::now();
  }

  // Processes hand the time on with their turns. CPU time is each one's own.
  void publish(protocol::ProcessTable::Common& to) const {
    to.elapsed = elapsed_;
    to.free_since = free_since_.value_or(protocol::Clock::time_point());
  }
  void follow(const protocol::ProcessTable::Common& from) {
    elapsed_ = from.elapsed;
    free_since_.reset();
    if (from.free_since != protocol::Clock::time_point()) free_since_ = from.free_since;
  }
  void start_child() { cpu_time_ = time_of_children_ = {}; }
  void add_child(Duration cpu_time) { time_of_children_ += cpu_time; }
  [[nodiscard]] Duration cpu_time_with_children() const { return cpu_time_ + time_of_children_; }

  // Fills in a struct rusage.
  [[nodiscard]] static bool store_usage(Address to, Duration cpu_time);

 private:
  [[nodiscard]] Duration read(clockid_t clock);

  Duration elapsed_{};
  Duration cpu_time_{};
  Duration time_of_children_{};
  std::optional<protocol::Clock::time_point> free_since_;
};

}  // namespace braid::runtime
