/* Operations on signals, and on the timers that send them.
 *
 * Linux may give a process's signal to any thread that does not block it. So each signal that is
 * sent to the process has a home thread, and the other threads always block it. */

#include <signal.h>
#include <sys/time.h>

#include "interpreter.h"

enum { timer_signal = 37, no_home = -1 };

static const struct {
  int number;
  int home; /* One that has none is sent to a thread. */
} signals[] = {
    {SIGUSR1, no_home}, {SIGURG, no_home}, {35, no_home}, {50, no_home},      {SIGHUP, director},
    {SIGALRM, 1},       {SIGUSR2, 2},      {36, 3},       {SIGPIPE, no_home}, {timer_signal, 2},
};

/* The last two come only from a write and from the timer. */
enum { sendable_count = COUNT(signals) - 2 };

static timer_t timer;

/* Versions of Linux differ on what setting a timer does to its pending signal. */
static volatile bool timer_signal_is_due;

/* The transcript gives a signal by its position, because its number depends on the CPU. */
static unsigned position_of(int number) {
  unsigned index = 0;
  while (index < COUNT(signals) && signals[index].number != number) ++index;
  return index;
}

static void say_signal(const siginfo_t* info) {
  say(" <%u", position_of(info->si_signo));
  info->si_code == SI_TIMER ? say(" timer") : say(" code %d", info->si_code);
  if (info->si_code == SI_QUEUE || info->si_code == SI_TIMER) say(" value %d", info->si_int);
  if (info->si_code == SI_QUEUE && info->si_pid != getpid()) say(" from another process");
  say(">");
  if (info->si_signo == timer_signal) timer_signal_is_due = false;
}

static void on_signal(int signal, siginfo_t* info, void* context) {
  const int error = errno;
  say_signal(info);
  errno = error;
}

static void handle(int signal, int flags, bool blocks_others) {
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | flags};
  if (blocks_others) sigfillset(&action.sa_mask);
  sigaction(signal, &action, NULL);
}

/* The signals that this thread may take, of those whose positions are in `bits`. */
static sigset_t own_among(unsigned bits) {
  sigset_t set;
  sigemptyset(&set);
  for (unsigned index = 0; index < COUNT(signals); ++index) {
    const bool is_own = signals[index].home == no_home || signals[index].home == self;
    if (is_own && (bits >> index & 1) != 0) sigaddset(&set, signals[index].number);
  }
  return set;
}

static sigset_t pick_own(void) { return own_among(pick(1 << COUNT(signals))); }

static void say_set(const char* name, const sigset_t* set) {
  unsigned bits = 0;
  for (unsigned index = 0; index < COUNT(signals); ++index) {
    bits |= sigismember(set, signals[index].number) << index;
  }
  say(" %s %x", name, bits);
}

void unblock_own_signals(void) {
  sigset_t set = own_among(~0U);
  sigaddset(&set, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

void set_up_signals(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  for (unsigned index = 0; index < COUNT(signals); ++index) handle(signals[index].number, 0, false);
  unblock_own_signals();
  struct sigevent event = {
      .sigev_notify = SIGEV_SIGNAL, .sigev_signo = timer_signal, .sigev_value.sival_int = 77};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) abort();
}

/* It blocks SIGPIPE, which may be ignored: Linux lets such a signal interrupt only some calls. */
static const sigset_t* mask_without(sigset_t allowed) {
  static __thread sigset_t mask;
  sigfillset(&mask);
  sigdelset(&allowed, SIGPIPE);
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&allowed, signal) == 1) sigdelset(&mask, signal);
  }
  say_set("mask", &mask);
  return &mask;
}

const sigset_t* pick_mask(void) { return pick(2) ? mask_without(pick_own()) : NULL; }

static void change_mask(void) {
  sigset_t set = pick_own(), old;
  const int how = ONE_OF(SIG_BLOCK, SIG_UNBLOCK);
  say_set(how == SIG_BLOCK ? "block" : "unblock", &set);
  pthread_sigmask(how, &set, &old);
  say_set("was", &old);
}

/* To ignore a signal, even for a moment, discards it where it is pending. */
static void change_action(void) {
  const int number = signals[pick(COUNT(signals) - 1)].number;
  const int flags = ONE_OF(0, SA_RESTART, SA_RESTART, SA_NODEFER);
  const bool ignores = pick(2), blocks_others = pick(2);
  say(" sigaction %u flags %x ignore %d", position_of(number), flags, ignores);
  if (ignores) signal(number, SIG_IGN);
  if (!ignores || number != SIGPIPE) handle(number, flags, blocks_others);
}

static void send_signal(void) {
  const unsigned index = pick(sendable_count), thread = pick(thread_count), value = pick(3);
  const int number = signals[index].number;
  const union sigval payload = {.sival_int = value};
  if (signals[index].home != no_home) {
    say(" kill %u value %u", index, value);
    result(value == 0 ? kill(getpid(), number) : sigqueue(getpid(), number, payload));
  } else {
    say(" pthread_kill t%u %u value %u", thread, index, value);
    errno = value == 0 ? pthread_kill(handles[thread], number)
                       : pthread_sigqueue(handles[thread], number, payload);
    result(errno != 0 ? -1 : 0);
  }
}

static void show_pending(void) {
  sigset_t pending;
  sigpending(&pending);
  say_set("sigpending", &pending);
}

/* Waiting for a signal that is not blocked is undefined. */
static void wait_for_signal(void) {
  sigset_t set = own_among(~0U), blocked;
  siginfo_t info;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  sigandset(&set, &set, &blocked);
  say_set("sigtimedwait", &set);
  const int ms = pick_timeout();
  const int number = sigtimedwait(&set, &info, timespec_of(ms, relative));
  if (result(number > 0 ? (long)position_of(number) : -1) >= 0) return say_signal(&info);
  if (errno == EAGAIN) check_elapsed(ms);
}

static void suspend(void) {
  say(" suspend");
  result(pick(2) ? pause() : sigsuspend(mask_without(pick_own())));
}

static void set_alarm(void) {
  const int ms = ONE_OF(0, brief_ms, brief_ms, long_ms);
  struct itimerval old = {0}, setting = {.it_value = {ms / 1000, ms % 1000 * 1000}};
  say(" alarm %d", ms);
  if (ms != brief_ms && pick(2)) return (void)result(roughly(alarm(ms / 1000)));
  result(setitimer(ITIMER_REAL, &setting, &old) < 0 ? -1 : roughly(old.it_value.tv_sec));
  outlast_brief_timers();
}

static void set_timer(void) {
  if (timer_signal_is_due) return;
  const int ms = ONE_OF(0, brief_ms, brief_ms, long_ms);
  const bool absolute = ms != 0 && pick(2);
  struct itimerspec old = {0}, setting = {{ONE_OF(0, long_ms / 1000)}};
  setting.it_value = *timespec_of(ms, absolute ? CLOCK_MONOTONIC : relative);
  timer_signal_is_due = ms == brief_ms;
  say(" timer_settime %d", ms);
  result(timer_settime(timer, absolute ? TIMER_ABSTIME : 0, &setting, &old));
  say(" was %d", roughly(old.it_value.tv_sec));
  outlast_brief_timers();
}

const struct Operation signal_operations[] = {
    {change_mask, 6},
    {change_action, 4},
    {send_signal, 16},
    {show_pending, 2},
    {wait_for_signal, 3, by_worker},
    {suspend, 1, by_worker},
    {set_alarm, 2, by_director},
    {set_timer, 2, by_director},
    {0},
};
