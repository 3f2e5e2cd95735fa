// The guest's timers, on its own clock: alarm and setitimer, POSIX timers, timer descriptors and
// the limit on CPU time.
//
// A timer descriptor is an eventfd on the host, to which each expiry adds one. So it can be read,
// polled and put into an epoll set like the real thing. Its setting is in memory that a child
// shares, and whichever process first sees that it is due adds the expiry.
#pragma once

#include <sys/resource.h>

#include <memory>
#include <vector>

#include <braid/emulator/kernel/time/clock.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class Timers final : public Subsystem {
 public:
  explicit Timers(Runtime& runtime) : runtime_(runtime) {}

  Result alarm(const Syscall& call);
  Result setitimer(const Syscall& call);
  Result getitimer(const Syscall& call);
  Result timer_create(const Syscall& call);
  Result timer_settime(const Syscall& call) { return settime(call, Kind::posix); }
  Result timer_gettime(const Syscall& call) { return gettime(call, Kind::posix); }
  Result timer_getoverrun(const Syscall& call);
  Result timer_delete(const Syscall& call);
  Result timerfd_create(const Syscall& call);
  Result timerfd_settime(const Syscall& call) { return settime(call, Kind::descriptor); }
  Result timerfd_gettime(const Syscall& call) { return gettime(call, Kind::descriptor); }

  void limit_cpu_time(rlimit seconds);
  void duplicated(int fd, int copy);
  void closed(int fd);

  // A child of fork keeps only its timer descriptors. Of those that survive execve, a new emulator
  // gets only the alarm.
  void stop_all();
  [[nodiscard]] std::optional<Duration>& alarm_deadline() { return interval_timer(0).own.expires; }

  // The next expiry that waiting would bring.
  [[nodiscard]] std::optional<Duration> next_deadline() const;
  [[nodiscard]] bool any_due() const;
  void fire_due();

 private:
  enum class Kind : std::uint8_t { interval, posix, descriptor, cpu_limit };

  struct Setting {
    std::optional<Duration> expires{};
    Duration interval{};
  };

  struct Timer {
    Kind kind;
    int id;  // The guest's name for it, among those of its kind, unless it has descriptors.
    clockid_t clock;
    int signal = 0;    // 0 if it sends none.
    pid_t thread = 0;  // 0 if the signal is for the process.
    std::uint64_t value = 0;
    Setting own{};  // For a timer descriptor, as it was at the snapshot.
    int overrun = 0;
    pid_t counted_thread = 0;  // If the clock is one thread's.
    std::vector<int> descriptors{};
    std::shared_ptr<Setting> shared{};

    [[nodiscard]] Setting& setting() { return shared ? *shared : own; }
    [[nodiscard]] const Setting& setting() const { return shared ? *shared : own; }
  };

  void snapshot() override;
  void start_run(Run& run) override;
  void leave_program() override { forget_posix_timers(); }
  void restore(Restoration& /*restoration*/) override { timers_ = at_snapshot_; }

  void forget_posix_timers();
  [[nodiscard]] Timer* find(Kind kind, int id);
  [[nodiscard]] Timer& interval_timer(int which);
  [[nodiscard]] Duration now_for(const Timer& timer) const;
  [[nodiscard]] Duration left_of(const Timer& timer) const;
  Result settime(const Syscall& call, Kind kind);
  Result gettime(const Syscall& call, Kind kind);

  // The addresses are of an interval followed by a value.
  Result get(const Timer& timer, TimeFormat format, Address to) const;
  Result set(Timer& timer, TimeFormat format, Address from, Address old, bool absolute);
  void fire(Timer& timer, std::int64_t expiries);

  Runtime& runtime_;
  std::vector<Timer> timers_;
  std::vector<Timer> at_snapshot_;
};

}  // namespace braid::runtime
