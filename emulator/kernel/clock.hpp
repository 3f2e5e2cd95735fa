// The guest's time. It starts at a fixed date and moves only when it is read, or when the guest
// sleeps, which therefore takes no real time. It is a value, so each run starts from the same one.
//
// Threads, children and timers need time to pass by itself. Once there are any, it does.
#pragma once

#include <chrono>

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

class Clock {
 public:
  using Duration = std::chrono::nanoseconds;

  static constexpr std::int64_t epoch_seconds = 1'767'225'600;  // 1 January 2026.

  Result clock_gettime(const Syscall& call);
  Result gettimeofday(const Syscall& call);
  Result time(const Syscall& call);
  Result nanosleep(const Syscall& call) { return sleep(call, 0, std::nullopt); }
  Result clock_nanosleep(const Syscall& call);
  Result futex(const Syscall& call);

  [[nodiscard]] std::uint64_t timestamp_counter() {
    return static_cast<std::uint64_t>(now(CLOCK_MONOTONIC).count());
  }

  void run_freely();

  // How long the guest has slept, in no time, since `forget_sleep`.
  void forget_sleep() { slept_ = {}; }
  [[nodiscard]] Duration slept() const { return slept_; }

 private:
  [[nodiscard]] Duration now(clockid_t clock);
  Result sleep(const Syscall& call, std::size_t time_arg, std::optional<clockid_t> absolute);
  Result pass_on_with_real_deadline(Syscall call, std::size_t deadline_arg, clockid_t clock);

  Duration elapsed_{};
  Duration slept_{};
  bool free_running_ = false;
  protocol::Clock::time_point free_since_;
};

}  // namespace braid::runtime
