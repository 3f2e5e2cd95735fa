#include <braid/emulator/kernel/time/clock.hpp>

#include <sys/resource.h>

#include <utility>

namespace braid::runtime {
namespace {

using namespace std::chrono_literals;

// Enough that a loop which waits on the clock soon ends.
constexpr Duration time_per_reading = 1us;
constexpr Duration uptime_at_start = 1h;
constexpr Duration tick = 10ms;  // The unit of `times`.

bool store_words(Address to, std::initializer_list<std::int64_t> words) {
  return std::ranges::all_of(words, [&](std::int64_t word) {
    return store_word(std::exchange(to, to + bridge_word_size), static_cast<std::uint64_t>(word));
  });
}

}  // namespace

Duration Clock::origin_of(clockid_t clock) {
  if (counts_cpu_time(clock)) return {};
  const bool is_date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
                       clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
  return is_date ? std::chrono::seconds(epoch_seconds) : uptime_at_start;
}

Duration Clock::read(clockid_t clock) {
  compute(time_per_reading);
  return counts_cpu_time(clock) ? cpu_time_ : origin_of(clock) + elapsed();
}

Result Clock::clock_gettime(const Syscall& call) {
  if (!exists(call.int_arg(0))) return -EINVAL;
  return TimeFormat::timespec(call).store(call.args[1], read(call.int_arg(0)));
}

Result Clock::clock_getres(const Syscall& call) {
  return exists(call.int_arg(0)) ? TimeFormat::timespec(call).store_if_wanted(call.args[1], 1ns)
                                 : -EINVAL;
}

Result Clock::gettimeofday(const Syscall& call) {
  if (call.args[1] != 0 && !store_guest(call.args[1], std::array<int, 2>{})) return -EFAULT;
  return TimeFormat::timeval().store_if_wanted(call.args[0], read(CLOCK_REALTIME));
}

Result Clock::time(const Syscall& call) {
  const std::int64_t seconds = read(CLOCK_REALTIME) / 1s;
  return call.args[0] == 0 || store_words(call.args[0], {seconds}) ? seconds : -EFAULT;
}

// The host's figures are the worker's, and add up over its runs. All the time counts as the user's.
bool Clock::store_usage(Address to, Duration cpu_time) {
  constexpr std::int64_t resident_kilobytes = 16 << 10;
  return store_words(to, {cpu_time / 1s, cpu_time % 1s / 1us, 0, 0, resident_kilobytes, 0, 0, 0, 0,
                          0, 0, 0, 0, 0, 0, 0, 0, 0});
}

Result Clock::getrusage(const Syscall& call) {
  const int who = call.int_arg(0);
  if (who != RUSAGE_SELF && who != RUSAGE_THREAD && who != RUSAGE_CHILDREN) return -EINVAL;
  const Duration used = who == RUSAGE_CHILDREN ? time_of_children_ : read(CLOCK_PROCESS_CPUTIME_ID);
  return store_usage(call.args[1], used) ? 0 : -EFAULT;
}

Result Clock::times(const Syscall& call) {
  const Duration now = read(CLOCK_MONOTONIC);
  return call.args[0] == 0 ||
                 store_words(call.args[0], {cpu_time_ / tick, 0, time_of_children_ / tick, 0})
             ? now / tick
             : -EFAULT;
}

}  // namespace braid::runtime
