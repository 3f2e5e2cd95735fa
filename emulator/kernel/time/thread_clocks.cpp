#include <braid/emulator/kernel/time/thread_clocks.hpp>

#include <sys/resource.h>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime {

// Linux puts the inverted id above three bits of flags, and 0 there stands for the caller.
pid_t ThreadClocks::owner_of(clockid_t clock) const {
  constexpr clockid_t per_thread = 4;
  if (clock != CLOCK_THREAD_CPUTIME_ID && (clock >= 0 || (clock & per_thread) == 0)) return 0;
  const pid_t id = clock < 0 ? ~(clock >> 3) : 0;
  return id != 0 ? id : runtime_.scheduler.current().id;
}

std::optional<Duration> ThreadClocks::time_of(pid_t id) const {
  const Thread* thread = runtime_.scheduler.find(id);
  if (thread == nullptr) return std::nullopt;
  if (thread != &runtime_.scheduler.current()) return thread->cpu_time;
  return thread->cpu_time + runtime_.process.clock.cpu_time() - thread->turn_began;
}

void ThreadClocks::switch_thread(pid_t from, pid_t /*to*/) {
  const Duration now = runtime_.process.clock.cpu_time();
  if (Thread* last = runtime_.scheduler.find(from)) last->cpu_time += now - last->turn_began;
  runtime_.scheduler.current().turn_began = now;
}

// The Clock is read in any case, because a reading takes time.
Result ThreadClocks::clock_gettime(const Syscall& call) {
  const Result result = runtime_.process.clock.clock_gettime(call);
  const pid_t owner = owner_of(call.int_arg(0));
  if (result != 0 || owner == 0) return result;
  const std::optional<Duration> time = time_of(owner);
  return time ? TimeFormat::timespec(call).store(call.args[1], *time) : -EINVAL;
}

Result ThreadClocks::getrusage(const Syscall& call) {
  const Result result = runtime_.process.clock.getrusage(call);
  if (result != 0 || call.int_arg(0) != RUSAGE_THREAD) return result;
  const std::optional<Duration> time = time_of(runtime_.scheduler.current().id);
  return TimeFormat::timeval().store(call.args[1], time.value_or(Duration()));
}

}  // namespace braid::runtime
