/* Usage: deeds INPUT. The input names one thing to do with threads, signals or time. Each exits
 * with 0 natively, unless its name says otherwise, and with the number of a line that was wrong.
 *
 * Before it reads its input, it starts a thread that serves requests, and makes the descriptors
 * through which that thread is reached. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXPECT(claim) ((claim) ? (void)0 : _exit(__LINE__ % 250 + 1))

static pthread_t start(void* (*function)(void*)) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, function, NULL) == 0);
  return thread;
}

static void* join(pthread_t thread) {
  void* result;
  EXPECT(pthread_join(thread, &result) == 0);
  return result;
}

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec % 100000 * 1000 + now.tv_nsec / 1000000;
}

static struct timespec soon(void) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  time.tv_nsec += 20000000;
  time.tv_sec += time.tv_nsec / 1000000000;
  time.tv_nsec %= 1000000000;
  return time;
}

static volatile int signals_seen, last_value;
static __thread int own_mark;
static volatile int mark_in_handler;

static void note(int number, siginfo_t* info, void* context) {
  ++signals_seen;
  last_value = last_value * 10 + info->si_value.sival_int;
  mark_in_handler = own_mark;
}

static void handle(int number, int flags) {
  sigaction(number, &(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO | flags},
            NULL);
}

static sigset_t block(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  pthread_sigmask(SIG_BLOCK, &set, NULL);
  return set;
}

/* What exists before the snapshot. */

static int requests[2], replies[2], unread[2], wake_up, semaphore, watched;

static void* serve(void* unused) {
  struct epoll_event event;
  char byte;
  int served = 0;
  own_mark = 7;
  for (;;) {
    if (epoll_wait(watched, &event, 1, -1) != 1) continue;
    EXPECT(event.data.u64 == 0x1122334455667788 && own_mark == 7);
    EXPECT(read(requests[0], &byte, 1) == 1);
    byte = (char)(byte + ++served);
    EXPECT(send(replies[1], &byte, 1, 0) == 1);
  }
}

static int triggered, spent_edge, spent_shot[2], locked;

static void watch(int fd, uint32_t events) {
  EXPECT(epoll_ctl(triggered, EPOLL_CTL_ADD, fd, &(struct epoll_event){events, {.fd = fd}}) == 0);
}

/* Two entries have reported, and a third has yet to. */
static void prepare_triggers(void) {
  struct epoll_event events[2];
  triggered = epoll_create1(0);
  watch(spent_edge = eventfd(1, 0), EPOLLIN | EPOLLET);
  EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, spent_shot) == 0);
  watch(spent_shot[0], EPOLLOUT | EPOLLONESHOT);
  EXPECT(epoll_wait(triggered, events, 2, 0) == 2);
  watch(wake_up, EPOLLIN | EPOLLET);
}

static void prepare_locks(const char* path) {
  locked = open(path, O_RDONLY);
  EXPECT(flock(locked, LOCK_SH) == 0);
  EXPECT(fcntl64(locked, F_OFD_SETLK, &(struct flock64){F_RDLCK, SEEK_SET, 3, 4}) == 0);
}

static void prepare(void) {
  EXPECT(pipe(requests) == 0 && pipe2(unread, O_NONBLOCK) == 0);
  EXPECT(socketpair(AF_UNIX, SOCK_DGRAM, 0, replies) == 0);
  wake_up = eventfd(5, 0);
  semaphore = eventfd(2, EFD_SEMAPHORE | EFD_NONBLOCK);
  watched = epoll_create1(EPOLL_CLOEXEC);
  struct epoll_event event = {EPOLLIN, {.u64 = 0x1122334455667788}};
  EXPECT(epoll_ctl(watched, EPOLL_CTL_ADD, requests[0], &event) == 0);
  EXPECT(write(unread[1], "old", 3) == 3);
  start(serve);
  usleep(1000);
}

static void early_triggers(void) {
  struct epoll_event events[3];
  close(spent_shot[1]);
  EXPECT(epoll_wait(triggered, events, 3, 0) == 1 && events[0].data.fd == wake_up);
  EXPECT(eventfd_write(spent_edge, 1) == 0);
  EXPECT(epoll_wait(triggered, events, 3, 0) == 1 && events[0].data.fd == spent_edge);
}

/* The host's text varies, so this takes the same path wherever the five bytes are in it. */
static int count_in(const char text[1024], const char wanted[5]) {
  int count = 0;
  for (int at = 0; at < 1024 - 5; ++at) {
    int difference = 0;
    for (int index = 0; index < 5; ++index) difference |= text[at + index] ^ wanted[index];
    count += difference == 0;
  }
  return count;
}

/* Other processes may have the same locks, so it asks for those of this descriptor. */
static void early_locks(void) {
  char path[32], text[1024] = "";
  sprintf(path, "/proc/self/fdinfo/%d", locked);
  EXPECT(read(open(path, O_RDONLY), text, sizeof text - 1) > 0);
  EXPECT(count_in(text, "FLOCK") == 1 && count_in(text, " 3 6\n") == 1);
  EXPECT(flock(locked, LOCK_UN) == 0);
}

static void early_thread(void) {
  char byte;
  for (int turn = 1; turn <= 3; ++turn) {
    EXPECT(write(requests[1], "a", 1) == 1);
    EXPECT(recv(replies[0], &byte, 1, 0) == 1 && byte == 'a' + turn);
  }
}

static void early_descriptors(void) {
  char text[8];
  uint64_t count;
  EXPECT(read(unread[0], text, sizeof text) == 3 && memcmp(text, "old", 3) == 0);
  EXPECT(read(unread[0], text, 1) == -1 && errno == EAGAIN);
  close(unread[1]);
  EXPECT(read(unread[0], text, 1) == 0);
  EXPECT(read(wake_up, &count, 8) == 8 && count == 5);
  for (int turn = 0; turn < 2; ++turn) EXPECT(read(semaphore, &count, 8) == 8 && count == 1);
  EXPECT(read(semaphore, &count, 8) == -1);
  EXPECT(fcntl(watched, F_GETFD) == FD_CLOEXEC && fcntl(wake_up, F_GETFD) == 0);
}

/* Threads. */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, other = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static volatile long total;

static void* add_up(void* unused) {
  volatile double own = 0;
  pthread_barrier_wait(&barrier);
  for (own_mark = 0; own_mark < 20000; ++own_mark, own += 0.5) {
    pthread_mutex_lock(&mutex);
    const long before = total;
    if (own_mark % 1000 == 0) sched_yield();
    total = before + 1;
    pthread_mutex_unlock(&mutex);
  }
  EXPECT(own == 10000 && gettid() != getpid());
  return NULL;
}

static void counting(void) {
  pthread_t threads[3];
  pthread_barrier_init(&barrier, NULL, 3);
  for (int index = 0; index < 3; ++index) threads[index] = start(add_up);
  for (int index = 0; index < 3; ++index) join(threads[index]);
  EXPECT(total == 60000 && own_mark == 0);
}

static void* announce(void* unused) {
  usleep(2000);
  pthread_mutex_lock(&mutex);
  total = 1;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
  return NULL;
}

static void condition(void) {
  const struct timespec deadline = soon();
  const long began = milliseconds();
  pthread_mutex_lock(&mutex);
  EXPECT(pthread_cond_timedwait(&changed, &mutex, &deadline) == ETIMEDOUT);
  EXPECT(milliseconds() - began >= 19);
  start(announce);
  while (total == 0) pthread_cond_wait(&changed, &mutex);
}

static void spinning(void) {
  start(announce);
  while (total == 0) {
  }
}

/* As OpenMP's barriers do. */
static void* spin_in_turn(void* parity) {
  for (int round = 0; round < 100; ++round, ++total) {
    while (total % 2 != (parity == NULL)) {
#if defined(__i386__) || defined(__x86_64__) || defined(__mips__)
      __asm__ volatile("pause");
#else
      __asm__ volatile("yield");
#endif
    }
  }
  return NULL;
}

static void hinted_spinning(void) {
  const pthread_t thread = start(spin_in_turn);
  spin_in_turn(&mutex);
  join(thread);
}

static void* lock_and_leave(void* unused) {
  EXPECT(pthread_mutex_lock(&mutex) == 0);
  total = 1;
  usleep(2000);
  return NULL;
}

static void owner_dies(int protocol) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutexattr_setprotocol(&kind, protocol);
  EXPECT(pthread_mutex_init(&mutex, &kind) == 0);
  start(lock_and_leave);
  while (total == 0) sched_yield();
  EXPECT(pthread_mutex_lock(&mutex) == EOWNERDEAD);
}

static void robust(void) { owner_dies(PTHREAD_PRIO_NONE); }
static void robust_inheriting(void) { owner_dies(PTHREAD_PRIO_INHERIT); }

static void* wait_for_ever(void* unused) {
  own_mark = 3;
  for (;;) pause();
}

static void cancelling(void) {
  const pthread_t thread = start(wait_for_ever);
  usleep(1000);
  pthread_cancel(thread);
  EXPECT(join(thread) == PTHREAD_CANCELED);
}

static pthread_t first_thread;

static void* outlive(void* unused) {
  join(first_thread);
  exit(0);
}

static void first_exits(void) {
  first_thread = pthread_self();
  start(outlive);
  pthread_exit(NULL);
}

static int ends[2];
static char plenty[300000];

static void* write_plenty(void* unused) {
  EXPECT(write(ends[1], plenty, sizeof plenty) == sizeof plenty);
  close(ends[1]);
  return NULL;
}

static void long_write(void) {
  char part[5000];
  EXPECT(pipe(ends) == 0);
  start(write_plenty);
  for (ssize_t size; (size = read(ends[0], part, sizeof part)) > 0;) total += size;
  EXPECT(total == sizeof plenty);
}

static void* send_plenty(void* unused) {
  struct iovec part = {plenty, sizeof plenty};
  EXPECT(sendmsg(ends[1], &(struct msghdr){.msg_iov = &part, .msg_iovlen = 1}, 0) == sizeof plenty);
  return NULL;
}

static void long_message(void) {
  static char received[sizeof plenty];
  plenty[sizeof plenty - 1] = 'z';
  EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  const pthread_t thread = start(send_plenty);
  EXPECT(recv(ends[0], received, sizeof received, MSG_WAITALL) == sizeof received);
  EXPECT(received[sizeof received - 1] == 'z');
  join(thread);
}

static void* read_one(void* unused) {
  char byte;
  total = gettid();
  EXPECT(read(ends[0], &byte, 1) == 1 && byte == 'x');
  return NULL;
}

/* Nothing but its state says that the reader has begun. Under the emulator, a pause is enough. */
static void await_sleep(void) {
  char path[64], text[256] = "";
  while (total == 0) usleep(1000);
  sprintf(path, "/proc/self/task/%ld/stat", total);
  while (getpid() <= 1 << 22 && strstr(text, ") S ") == NULL) {
    const int fd = open(path, O_RDONLY);
    EXPECT(read(fd, text, sizeof text - 1) > 0 && close(fd) == 0);
  }
  usleep(1000);
}

static void closed_while_read(void) {
  int unrelated[2];
  EXPECT(pipe(ends) == 0);
  const pthread_t thread = start(read_one);
  await_sleep();
  EXPECT(close(ends[0]) == 0 && pipe(unrelated) == 0 && unrelated[0] == ends[0]);
  EXPECT(write(unrelated[1], "y", 1) == 1 && write(ends[1], "x", 1) == 1);
  join(thread);
  struct pollfd writer = {ends[1], 0};
  EXPECT(poll(&writer, 1, -1) == 1 && writer.revents == POLLERR);
}

static char file_name[64];

static void name_file(void) { sprintf(file_name, "/tmp/braid-deeds-%d", getpid()); }

static void* lock_description(void* unused) {
  struct flock64 whole = {.l_type = F_WRLCK};
  EXPECT(fcntl64(ends[1], F_OFD_SETLKW, &whole) == 0 && total == 1);
  return NULL;
}

static void description_lock(void) {
  struct flock64 whole = {.l_type = F_WRLCK};
  name_file();
  for (int end = 0; end < 2; ++end) ends[end] = open(file_name, O_RDWR | O_CREAT, 0600);
  EXPECT(unlink(file_name) == 0 && fcntl64(ends[0], F_OFD_SETLKW, &whole) == 0);
  const pthread_t thread = start(lock_description);
  usleep(2000);
  total = 1;
  close(ends[0]);
  join(thread);
}

static void* make_file(void* unused) {
  usleep(1000);
  close(creat(file_name, 0600));
  return NULL;
}

static void watched_folder(void) {
  static struct {
    struct inotify_event event;
    char name[256];
  } seen[64];
  name_file();
  const int fd = inotify_init();
  EXPECT(inotify_add_watch(fd, "/tmp", IN_CREATE) >= 0);
  start(make_file);
  const char* name = strrchr(file_name, '/') + 1;
  for (ssize_t size = 0; memmem(seen, size, name, strlen(name) + 1) == NULL;) {
    EXPECT((size = read(fd, seen, sizeof seen)) > 0);
  }
  EXPECT(unlink(file_name) == 0);
}

static void* write_by_name(void* unused) {
  ends[1] = open(file_name, O_WRONLY);
  return write_plenty(NULL);
}

static void* write_and_unlink(void* unused) {
  ends[1] = open(file_name, O_WRONLY);
  EXPECT(unlink(file_name) == 0);
  return write_plenty(NULL);
}

static void read_by_name(void* (*writer)(void*), int delay) {
  char part[5000];
  name_file();
  EXPECT(mkfifo(file_name, 0600) == 0);
  start(writer);
  if (delay > 0) usleep(delay);
  const int fd = open(file_name, O_RDONLY);
  if (writer == write_by_name) EXPECT(unlink(file_name) == 0);
  for (ssize_t size; (size = read(fd, part, sizeof part)) > 0;) total += size;
  EXPECT(total == sizeof plenty);
}

static void named_pipe(void) { read_by_name(write_by_name, 0); }
static void writer_first(void) { read_by_name(write_by_name, 2000); }
static void writer_unlinks(void) { read_by_name(write_and_unlink, 0); }

static void* fork_and_wait(void* unused) {
  int status;
  const pid_t child = fork();
  if (child == 0) {
    char byte;
    _exit(gettid() == getpid() && read(ends[0], &byte, 1) == 1 ? 9 : 1);
  }
  EXPECT(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 9);
  return NULL;
}

static void child_of_thread(void) {
  EXPECT(pipe(ends) == 0);
  const pthread_t thread = start(fork_and_wait);
  usleep(5000);
  EXPECT(write(ends[1], "x", 1) == 1);
  join(thread);
}

/* Signals. */

static void to_thread(void) {
  handle(SIGUSR1, 0);
  const pthread_t thread = start(wait_for_ever);
  usleep(20000);
  pthread_kill(thread, SIGUSR1);
  while (signals_seen == 0) sched_yield();
  EXPECT(mark_in_handler == 3);
}

static void* feed_later(void* unused) {
  while (signals_seen < 2) usleep(1000);
  EXPECT(write(ends[1], "x", 1) == 1);
  return NULL;
}

static void interrupted(void) {
  char byte;
  const struct itimerval once = {.it_value = {0, 20000}};
  EXPECT(pipe(ends) == 0);
  handle(SIGALRM, 0);
  setitimer(ITIMER_REAL, &once, NULL);
  EXPECT(read(ends[0], &byte, 1) == -1 && errno == EINTR && signals_seen == 1);
  handle(SIGALRM, SA_RESTART);
  start(feed_later);
  setitimer(ITIMER_REAL, &once, NULL);
  EXPECT(read(ends[0], &byte, 1) == 1);

  struct timespec left;
  setitimer(ITIMER_REAL, &once, NULL);
  EXPECT(nanosleep(&(struct timespec){50, 0}, &left) == -1 && left.tv_sec >= 40);
}

static void queued(void) {
  sigset_t pending, none;
  sigemptyset(&none);
  handle(SIGRTMIN, 0);
  const sigset_t set = block(SIGRTMIN);
  for (int value = 1; value <= 3; ++value) {
    pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){value});
  }
  EXPECT(sigpending(&pending) == 0 && sigismember(&pending, SIGRTMIN) && signals_seen == 0);
  siginfo_t info;
  EXPECT(sigwaitinfo(&set, &info) == SIGRTMIN && info.si_value.sival_int == 1);
  EXPECT(sigsuspend(&none) == -1 && last_value == 2);
  pthread_sigmask(SIG_UNBLOCK, &set, NULL);
  EXPECT(last_value == 23);
  EXPECT(sigtimedwait(&set, NULL, &(struct timespec){0, 1000000}) == -1 && errno == EAGAIN);
  handle(SIGRTMAX, 0);
  raise(SIGRTMAX);
  EXPECT(signals_seen == 3);
}

static void raise_last(int number) {
  raise(SIGRTMAX);
  EXPECT(signals_seen == 0);
}

static void masked_by_handler(void) {
  struct sigaction action = {.sa_handler = raise_last};
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  handle(SIGRTMAX, 0);
  raise(SIGUSR1);
  EXPECT(signals_seen == 1);
  raise(SIGRTMAX);
  EXPECT(signals_seen == 2);
}

static void* write_to_nobody(void* unused) {
  block(SIGPIPE);
  EXPECT(write(ends[1], "x", 1) == -1 && errno == EPIPE);
  return NULL;
}

static void blocked_sigpipe(void) {
  EXPECT(pipe(ends) == 0 && close(ends[0]) == 0);
  join(start(write_to_nobody));
}

static void signal_descriptor(void) {
  struct signalfd_siginfo info;
  const sigset_t set = block(SIGUSR2);
  const int fd = signalfd(-1, &set, 0);
  raise(SIGUSR2);
  EXPECT(read(fd, &info, sizeof info) == sizeof info && info.ssi_signo == SIGUSR2);
}

/* Time. */

static sem_t rung;
static void ring(union sigval value) { sem_post(&rung); }

static void timers(void) {
  timer_t timer;
  uint64_t count;
  const long began = milliseconds();
  const struct itimerspec every = {{0, 10000000}, {0, 10000000}};
  sem_init(&rung, 0, 0);
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = ring};
  EXPECT(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  EXPECT(timer_settime(timer, 0, &every, NULL) == 0);
  for (int turn = 0; turn < 2; ++turn) sem_wait(&rung);
  EXPECT(timer_delete(timer) == 0 && milliseconds() - began >= 20);

  const int fd = timerfd_create(CLOCK_MONOTONIC, 0);
  EXPECT(timerfd_settime(fd, 0, &every, NULL) == 0);
  usleep(35000);
  EXPECT(read(fd, &count, 8) == 8 && count >= 3);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(fd, &set);
  EXPECT(select(fd + 1, &set, NULL, NULL, NULL) == 1 && FD_ISSET(fd, &set));
}

static const struct itimerspec shortly = {.it_value = {0, 2000000}};

static void await_one_expiry(int fd) {
  uint64_t count;
  EXPECT(read(fd, &count, 8) == 8 && count == 1);
}

static void duplicated_timer(void) {
  int fd = timerfd_create(CLOCK_MONOTONIC, 0);
  for (int way = 0; way < 3; ++way) {
    const int copy = way == 0 ? dup(fd) : way == 1 ? fcntl(fd, F_DUPFD, 40) : dup2(fd, 50);
    EXPECT(timerfd_settime(copy, 0, &shortly, NULL) == 0 && close(fd) == 0);
    await_one_expiry(fd = copy);
  }
}

/* The parent keeps its copy at first, and the timer must still expire only once. */
static void inherited_timer(void) {
  const int fd = timerfd_create(CLOCK_MONOTONIC, 0);
  for (int closes = 0; closes < 2; ++closes) {
    int status;
    EXPECT(timerfd_settime(fd, 0, &shortly, NULL) == 0);
    if (fork() == 0) {
      await_one_expiry(fd);
      _exit(0);
    }
    if (closes) close(fd);
    EXPECT(wait(&status) > 0 && status == 0);
    if (!closes) EXPECT(poll(&(struct pollfd){fd, POLLIN}, 1, 5) == 0);
  }
}

static long microseconds_on(clockid_t clock) {
  struct timespec time;
  EXPECT(clock_gettime(clock, &time) == 0);
  return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

static void* compute_for_a_while(void* unused) {
  while (microseconds_on(CLOCK_THREAD_CPUTIME_ID) < 20000) {
    for (volatile int turn = 0; turn < 10000; ++turn) {
    }
  }
  sem_post(&rung);
  return wait_for_ever(NULL);
}

static void thread_clocks(void) {
  clockid_t its_clock;
  struct rusage before, after;
  sem_init(&rung, 0, 0);
  getrusage(RUSAGE_THREAD, &before);
  const long began = microseconds_on(CLOCK_THREAD_CPUTIME_ID);
  EXPECT(pthread_getcpuclockid(start(compute_for_a_while), &its_clock) == 0);
  sem_wait(&rung);
  getrusage(RUSAGE_THREAD, &after);
  EXPECT(after.ru_utime.tv_usec - before.ru_utime.tv_usec < 15000);
  EXPECT(microseconds_on(CLOCK_THREAD_CPUTIME_ID) - began < 15000);
  EXPECT(microseconds_on(its_clock) >= 20000);
}

static void cpu_timer(void) {
  struct rusage usage;
  handle(SIGVTALRM, 0);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {0, 5000}}, NULL);
  while (signals_seen == 0) {
  }
  getrusage(RUSAGE_SELF, &usage);
  EXPECT(usage.ru_utime.tv_sec == 0);
}

/* These do not exit. */

static void* fault(void* unused) { return *(void* volatile*)unused; }
static void crash_in_thread(void) { join(start(fault)); }

static void* lock_both(void* unused) {
  pthread_mutex_lock(&other);
  pthread_barrier_wait(&barrier);
  pthread_mutex_lock(&mutex);
  return NULL;
}

static void* tick(void* unused) {
  for (;;) usleep(10000);
}

static void deadlock(void) {
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_mutex_lock(&mutex);
  start(tick);
  start(lock_both);
  pthread_barrier_wait(&barrier);
  pthread_mutex_lock(&other);
}

static void* bark(void* unused) {
  sleep(300);
  abort();
}

static void idle(void) {
  start(tick);
  start(bark);
  alarm(200);
  wait_for_ever(NULL);
}

static void cpu_limit(void) {
  setrlimit(RLIMIT_CPU, &(struct rlimit){1, 5});
  for (;;) milliseconds();
}

/* As in LinuxThreads, the thread has its own process id, and its stack grows downwards. */
static pid_t parent_seen, id_seen;

static int pass_for_process(void* unused) {
  volatile char frame[200 << 10];
  for (size_t at = sizeof frame; at > 0; at -= 1024) frame[at - 1] = 1;
  parent_seen = getppid();
  id_seen = getpid();
  sigset_t set = block(SIGUSR1);
  while (syscall(SYS_rt_sigtimedwait, &set, NULL, NULL, _NSIG / 8) != SIGUSR1) continue;
  _exit(7);
}

static void old_threads(void) {
  enum { room = 4 << 20, first_size = 16 << 10 };
  char* top = (char*)mmap(NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + room;
  munmap(top - room, room);
  mmap(top - first_size, first_size, PROT_READ | PROT_WRITE,
       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_GROWSDOWN, -1, 0);
  handle(SIGUSR2, SA_RESTART);
  const sigset_t set = block(SIGUSR1);
  const pid_t id = clone(pass_for_process, top,
                         CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | SIGUSR2, NULL);
  int status;
  EXPECT(id > 0 && sigprocmask(SIG_UNBLOCK, &set, NULL) == 0);
  EXPECT(waitpid(-1, &status, WNOHANG | __WCLONE) == 0 && kill(id, SIGUSR1) == 0);
  EXPECT(waitpid(id, &status, __WCLONE) == id && WEXITSTATUS(status) == 7);
  EXPECT(id_seen == id && parent_seen == getpid());
  while (signals_seen == 0) sched_yield();
  EXPECT(waitpid(id, &status, __WCLONE) < 0 && errno == ECHILD);
}

#define DEED(name) {#name, name}
static const struct {
  const char* name;
  void (*run)(void);
} deeds[] = {DEED(early_thread),
             DEED(early_descriptors),
             DEED(early_triggers),
             DEED(early_locks),
             DEED(counting),
             DEED(condition),
             DEED(spinning),
             DEED(robust),
             DEED(robust_inheriting),
             DEED(cancelling),
             DEED(first_exits),
             DEED(long_write),
             DEED(child_of_thread),
             DEED(long_message),
             DEED(named_pipe),
             DEED(to_thread),
             DEED(interrupted),
             DEED(queued),
             DEED(blocked_sigpipe),
             DEED(signal_descriptor),
             DEED(timers),
             DEED(cpu_timer),
             DEED(hinted_spinning),
             DEED(closed_while_read),
             DEED(description_lock),
             DEED(watched_folder),
             DEED(writer_first),
             DEED(writer_unlinks),
             DEED(masked_by_handler),
             DEED(duplicated_timer),
             DEED(inherited_timer),
             DEED(thread_clocks),
             DEED(old_threads),
             DEED(crash_in_thread),
             DEED(deadlock),
             DEED(idle),
             DEED(cpu_limit)};

int main(int argc, char** argv) {
  char name[32] = {0};
  prepare();
  prepare_triggers();
  prepare_locks(argv[0]);
  EXPECT(read(open(argv[1], O_RDONLY), name, sizeof name - 1) > 0);
  for (size_t index = 0; index < sizeof deeds / sizeof *deeds; ++index) {
    if (strcmp(name, deeds[index].name) != 0) continue;
    deeds[index].run();
    return 0;
  }
  return 255;
}
