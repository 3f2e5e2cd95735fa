#include <braid/emulator/kernel/time/timers.hpp>

#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime {

using namespace std::chrono_literals;

void Timers::snapshot() {
  for (Timer& timer : timers_) timer.own = timer.setting();
  at_snapshot_ = timers_;
}

void Timers::start_run(Run& /*run*/) {
  for (Timer& timer : timers_) timer.setting() = timer.own;
}

Timers::Timer* Timers::find(Kind kind, int id) {
  const auto found = std::ranges::find_if(timers_, [&](const Timer& timer) {
    if (kind == Kind::descriptor) return std::ranges::count(timer.descriptors, id) > 0;
    return timer.kind == kind && timer.id == id;
  });
  return found != timers_.end() ? &*found : nullptr;
}

Timers::Timer& Timers::interval_timer(int which) {
  if (Timer* timer = find(Kind::interval, which)) return *timer;
  if (which == ITIMER_REAL)
    return timers_.emplace_back(Kind::interval, which, CLOCK_MONOTONIC, SIGALRM);
  return timers_.emplace_back(Kind::interval, which, CLOCK_PROCESS_CPUTIME_ID,
                              which == ITIMER_PROF ? SIGPROF : SIGVTALRM);
}

Duration Timers::now_for(const Timer& timer) const {
  if (timer.counted_thread != 0)
    return runtime_.thread_clocks.time_of(timer.counted_thread).value_or(Duration());
  const Clock& clock = runtime_.process.clock;
  return Clock::counts_cpu_time(timer.clock) ? clock.cpu_time() : clock.elapsed();
}

// Zero would mean that it is stopped.
Duration Timers::left_of(const Timer& timer) const {
  const std::optional<Duration> expires = timer.setting().expires;
  return expires ? std::max<Duration>(*expires - now_for(timer), 1us) : Duration();
}

Result Timers::get(const Timer& timer, TimeFormat format, Address to) const {
  return std::min(format.store(to, timer.setting().interval),
                  format.store(to + format.size(), left_of(timer)));
}

Result Timers::set(Timer& timer, TimeFormat format, Address from, Address old, bool absolute) {
  Duration interval{};
  Duration value{};
  Result failure = format.load(from, interval);
  if (failure == 0) failure = format.load(from + format.size(), value);
  if (failure == 0 && old != 0) failure = get(timer, format, old);
  if (failure != 0) return failure;
  const Duration expires =
      absolute ? value - Clock::origin_of(timer.clock) : now_for(timer) + value;
  timer.setting() = {value != Duration() ? std::optional(expires) : std::nullopt, interval};
  return 0;
}

Result Timers::alarm(const Syscall& call) {
  Timer& timer = interval_timer(ITIMER_REAL);
  const Result left = timer.own.expires ? std::max<Result>((left_of(timer) + 500ms) / 1s, 1) : 0;
  const std::chrono::seconds length(static_cast<std::uint32_t>(call.args[0]));
  timer.own = {length != 0s ? std::optional(now_for(timer) + length) : std::nullopt};
  return left;
}

Result Timers::setitimer(const Syscall& call) {
  if (call.args[0] > ITIMER_PROF) return -EINVAL;
  return set(interval_timer(call.int_arg(0)), TimeFormat::timeval(), call.args[1], call.args[2],
             false);
}

Result Timers::getitimer(const Syscall& call) {
  if (call.args[0] > ITIMER_PROF) return -EINVAL;
  return get(interval_timer(call.int_arg(0)), TimeFormat::timeval(), call.args[1]);
}

Result Timers::timer_create(const Syscall& call) {
  constexpr int most_timers = 1024;
  if (!Clock::exists(call.int_arg(0))) return -EINVAL;
  int id = 0;
  while (find(Kind::posix, id) != nullptr) ++id;
  if (id == most_timers) return -EAGAIN;
  Timer timer{Kind::posix, id, call.int_arg(0), SIGALRM, 0, static_cast<std::uint64_t>(id)};
  timer.counted_thread = runtime_.thread_clocks.owner_of(timer.clock);
  if (const Address event = call.args[1]) {
    const auto fields = load_guest<std::array<int, 3>>(event + bridge_word_size);
    if (!fields) return -EFAULT;
    const auto [signal, how, thread] = *fields;
    timer.value = load_word(event).value_or(0);
    timer.signal = how == SIGEV_NONE ? 0 : bridge_for_host(bridge_signals, signal);
    timer.thread = how == SIGEV_THREAD_ID ? thread : 0;
    if ((how != SIGEV_NONE && !is_signal(signal)) ||
        (how == SIGEV_THREAD_ID && runtime_.scheduler.find(thread) == nullptr)) {
      return -EINVAL;
    }
  }
  if (!store_guest(call.args[2], id)) return -EFAULT;
  timers_.push_back(timer);
  return 0;
}

Result Timers::timer_getoverrun(const Syscall& call) {
  const Timer* timer = find(Kind::posix, call.int_arg(0));
  return timer != nullptr ? timer->overrun : -EINVAL;
}

Result Timers::timer_delete(const Syscall& call) {
  const Timer* timer = find(Kind::posix, call.int_arg(0));
  if (timer == nullptr) return -EINVAL;
  timers_.erase(timers_.begin() + (timer - timers_.data()));
  return 0;
}

Result Timers::timerfd_create(const Syscall& call) {
  const int flags = call.int_arg(1);
  if (!Clock::exists(call.int_arg(0)) || Clock::counts_cpu_time(call.int_arg(0)) ||
      (flags & ~(TFD_NONBLOCK | TFD_CLOEXEC)) != 0) {
    return -EINVAL;
  }
  void* const memory =
      mmap(nullptr, sizeof(Setting), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return -ENOMEM;
  const std::shared_ptr<Setting> shared(new (memory) Setting,
                                        [](Setting* setting) { munmap(setting, sizeof *setting); });
  runtime_.files.make_real();
  const int fd = eventfd(0, flags);
  if (fd < 0) return -errno;
  bridge_note_eventfd(fd);
  timers_.push_back({.kind = Kind::descriptor,
                     .id = 0,
                     .clock = call.int_arg(0),
                     .descriptors = {fd},
                     .shared = shared});
  return fd;
}

Result Timers::settime(const Syscall& call, Kind kind) {
  Timer* timer = find(kind, call.int_arg(0));
  if (timer == nullptr) return -EINVAL;
  const Result result = set(*timer, TimeFormat::timespec(call), call.args[2], call.args[3],
                            (call.int_arg(1) & TIMER_ABSTIME) != 0);
  if (result != 0) return result;
  // It forgets the expiries that have not been read.
  if (kind == Kind::descriptor && !runtime_.files.objects().clear_count(call.int_arg(0))) {
    runtime_.files.make_real();
    pollfd unread{call.int_arg(0), POLLIN, 0};
    eventfd_t count = 0;
    if (poll(&unread, 1, 0) > 0) eventfd_read(unread.fd, &count);
  }
  fire_due();
  return 0;
}

Result Timers::gettime(const Syscall& call, Kind kind) {
  fire_due();
  const Timer* timer = find(kind, call.int_arg(0));
  return timer != nullptr ? get(*timer, TimeFormat::timespec(call), call.args[1]) : -EINVAL;
}

// Linux sends SIGXCPU each second from the soft limit on, and SIGKILL at the hard one.
void Timers::limit_cpu_time(rlimit seconds) {
  constexpr rlim_t longest = UINT32_MAX;
  std::erase_if(timers_, [](const Timer& timer) { return timer.kind == Kind::cpu_limit; });
  for (const auto& [limit, signal] :
       {std::pair(seconds.rlim_max, SIGKILL), {seconds.rlim_cur, SIGXCPU}}) {
    if (limit >= longest) continue;
    const Duration expires = std::chrono::seconds(std::max<rlim_t>(limit, 1));
    timers_.push_back(
        {Kind::cpu_limit, signal, CLOCK_PROCESS_CPUTIME_ID, signal, 0, 0, {expires, 1s}});
  }
}

void Timers::duplicated(int fd, int copy) {
  if (Timer* timer = find(Kind::descriptor, fd)) timer->descriptors.push_back(copy);
}

void Timers::closed(int fd) {
  Timer* timer = find(Kind::descriptor, fd);
  if (timer == nullptr) return;
  std::erase(timer->descriptors, fd);
  if (timer->descriptors.empty()) timers_.erase(timers_.begin() + (timer - timers_.data()));
}

void Timers::forget_posix_timers() {
  std::erase_if(timers_, [](const Timer& timer) { return timer.kind == Kind::posix; });
}

void Timers::stop_all() {
  forget_posix_timers();
  for (Timer& timer : timers_) {
    if (timer.kind == Kind::interval) timer.own.expires.reset();
  }
}

std::optional<Duration> Timers::next_deadline() const {
  std::optional<Duration> next;
  for (const Timer& timer : timers_) {
    if (!Clock::counts_cpu_time(timer.clock)) next = earlier(next, timer.setting().expires);
  }
  return next;
}

bool Timers::any_due() const {
  return std::ranges::any_of(timers_, [&](const Timer& timer) {
    const std::optional<Duration> expires = timer.setting().expires;
    return expires && *expires <= now_for(timer);
  });
}

void Timers::fire_due() {
  for (Timer& timer : timers_) {
    const auto [expires, interval] = timer.setting();
    if (!expires) continue;
    const Duration late = now_for(timer) - *expires;
    if (late < Duration()) continue;
    const bool repeats = interval != Duration();
    const std::int64_t expiries = repeats ? 1 + late / interval : 1;
    timer.setting().expires =
        repeats ? std::optional(*expires + expiries * interval) : std::nullopt;
    fire(timer, expiries);
  }
}

void Timers::fire(Timer& timer, std::int64_t expiries) {
  if (timer.kind == Kind::descriptor) {
    const auto count = static_cast<eventfd_t>(expiries);
    if (runtime_.files.objects().add_to_count(timer.descriptors.front(), count)) return;
    runtime_.files.make_real();
    eventfd_write(timer.descriptors.front(), count);
    return;
  }
  if (timer.signal == 0) return;
  timer.overrun = static_cast<int>(std::min<std::int64_t>(expiries - 1, INT_MAX));
  const GuestSignal signal =
      timer.kind == Kind::posix
          ? GuestSignal(timer.signal, SI_TIMER, timer.id, timer.overrun, timer.value)
          : GuestSignal(timer.signal, SI_KERNEL);
  runtime_.signals.send(signal, runtime_.scheduler.find(timer.thread));
}

}  // namespace braid::runtime
