#include <braid/emulator/kernel/clock.hpp>

#include <linux/futex.h>
#include <sys/time.h>

#include <ctime>

namespace braid::runtime {
namespace {

using namespace std::chrono_literals;
using Duration = Clock::Duration;

// Enough that a loop which waits on the clock soon ends.
constexpr Duration time_per_reading = 10us;
constexpr Duration uptime_at_start = 1h;
constexpr std::int64_t longest_seconds = 4'000'000'000;  // Sums of these do not overflow.

// A timespec or a timeval, as the call has them.
class GuestTime {
 public:
  GuestTime(const Syscall& call, Duration time, Duration unit = 1ns)
      : narrow_(call.narrow),
        fields_{time / 1s, time % 1s / unit},
        narrow_fields_{static_cast<std::int32_t>(fields_[0]),
                       static_cast<std::int32_t>(fields_[1])} {}

  [[nodiscard]] ByteView bytes() const {
    return narrow_ ? bytes_in(narrow_fields_) : bytes_in(fields_);
  }
  [[nodiscard]] ByteView seconds() const { return bytes().first(bytes().size() / 2); }

 private:
  bool narrow_;
  std::array<std::int64_t, 2> fields_;
  std::array<std::int32_t, 2> narrow_fields_;
};

std::optional<timespec> load_timespec(const Syscall& call, Address address) {
  if (call.narrow) {
    const auto fields = load_guest<std::array<std::int32_t, 2>>(address);
    return fields ? std::optional(timespec{(*fields)[0], (*fields)[1]}) : std::nullopt;
  }
  auto time = load_guest<timespec>(address);
  // On a 32-bit CPU, the upper half of the nanoseconds is padding.
  if (time && bridge_word_size == 4) time->tv_nsec = static_cast<std::int32_t>(time->tv_nsec);
  return time;
}

std::optional<Duration> load_time(const Syscall& call, std::size_t arg) {
  const auto time = load_timespec(call, call.args[arg]);
  if (!time || time->tv_sec < 0 || time->tv_nsec < 0 || Duration(time->tv_nsec) >= 1s) {
    return std::nullopt;
  }
  return std::chrono::seconds(std::min(time->tv_sec, longest_seconds)) + Duration(time->tv_nsec);
}

Result store_if_wanted(Address address, ByteView bytes) {
  return address == 0 || write_guest(address, bytes) ? 0 : -EFAULT;
}

}  // namespace

Result Clock::clock_gettime(const Syscall& call) {
  return write_guest(call.args[1], GuestTime(call, now(call.int_arg(0))).bytes()) ? 0 : -EFAULT;
}

Result Clock::gettimeofday(const Syscall& call) {
  return std::min(store_if_wanted(call.args[0], GuestTime(call, now(CLOCK_REALTIME), 1us).bytes()),
                  store_if_wanted(call.args[1], bytes_in(std::array<int, 2>{})));
}

Result Clock::time(const Syscall& call) {
  const Duration time = now(CLOCK_REALTIME);
  return store_if_wanted(call.args[0], GuestTime(call, time).seconds()) == 0 ? time / 1s : -EFAULT;
}

Result Clock::clock_nanosleep(const Syscall& call) {
  const bool absolute = (call.args[1] & TIMER_ABSTIME) != 0;
  return sleep(call, 2, absolute ? std::optional(call.int_arg(0)) : std::nullopt);
}

Result Clock::futex(const Syscall& call) {
  if ((call.int_arg(1) & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET) return call.pass_on();
  const bool realtime = (call.int_arg(1) & FUTEX_CLOCK_REALTIME) != 0;
  return pass_on_with_real_deadline(call, 3, realtime ? CLOCK_REALTIME : CLOCK_MONOTONIC);
}

void Clock::run_freely() {
  if (free_running_) return;
  free_since_ = protocol::Clock::now();
  free_running_ = true;
}

Duration Clock::now(clockid_t clock) {
  if (!free_running_) elapsed_ += time_per_reading;
  const Duration elapsed =
      free_running_ ? elapsed_ + (protocol::Clock::now() - free_since_) : elapsed_;
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI:
      return std::chrono::seconds(epoch_seconds) + elapsed;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
      return elapsed;
    default:
      return uptime_at_start + elapsed;
  }
}

Result Clock::sleep(const Syscall& call, std::size_t time_arg, std::optional<clockid_t> absolute) {
  const std::optional<Duration> time = load_time(call, time_arg);
  if (!time) return call.pass_on();
  if (free_running_) {
    return absolute ? pass_on_with_real_deadline(call, time_arg, *absolute) : call.pass_on();
  }
  constexpr Duration longest_sleep = 24h;
  const Duration length = std::clamp(absolute ? *time - now(*absolute) : *time, {}, longest_sleep);
  elapsed_ += length;
  slept_ += length;
  return 0;
}

// The kernel would compare the guest's deadline with its own clock.
Result Clock::pass_on_with_real_deadline(Syscall call, std::size_t deadline_arg, clockid_t clock) {
  const std::optional<Duration> wanted = load_time(call, deadline_arg);
  timespec real{};
  if (!wanted || ::clock_gettime(clock, &real) != 0) return call.pass_on();
  const Duration left = std::max(*wanted - now(clock), {});
  call.substitute(deadline_arg,
                  GuestTime(call, real.tv_sec * 1s + Duration(real.tv_nsec) + left).bytes());
  const Result result = call.pass_on();
  if (result == -ETIMEDOUT && !free_running_) elapsed_ += left;
  return result;
}

}  // namespace braid::runtime
