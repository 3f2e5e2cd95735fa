/* Usage: family INPUT SHAPE. The shape says which processes exist when the input is first used.
 *
 * With the shape "alone", the input names a deed that involves children, and the exit status is 0
 * or says which line's expectation has failed. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : _exit(__LINE__ % 250 + 1))

/* Runs the statements in a child, and gives its id. */
#define CHILD(...)             \
  ({                           \
    const pid_t made = fork(); \
    EXPECT(made >= 0);         \
    if (made == 0) {           \
      __VA_ARGS__;             \
      _exit(0);                \
    }                          \
    made;                      \
  })

static char text[32];

static void read_input(const char* path) {
  EXPECT(read(open(path, O_RDONLY), text, sizeof text - 1) > 0);
}

static int status_of(pid_t child, int options) {
  int status = 0;
  EXPECT(waitpid(child, &status, options) == child);
  return status;
}

static void* shared_page(void) {
  return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void crash(void) { *(volatile int*)8 = 0; }

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void ids(void) {
  const pid_t parent = getpid();
  pid_t* seen = shared_page();
  const pid_t child = CHILD(EXPECT(getppid() == parent && gettid() == getpid()); *seen = getpid();
                            char link[16] = {0}; EXPECT(readlink("/proc/self", link, 15) > 0);
                            EXPECT(atoi(link) == getpid()); _exit(3));
  siginfo_t info;
  EXPECT(waitid(P_PID, child, &info, WEXITED | WNOWAIT) == 0);
  EXPECT(info.si_pid == child && info.si_code == CLD_EXITED && info.si_status == 3);
  EXPECT(kill(child, 0) == 0 && *seen == child);
  EXPECT(status_of(child, 0) == 3 << 8);
  EXPECT(kill(child, 0) < 0 && errno == ESRCH && wait(NULL) < 0 && errno == ECHILD);
}

static volatile pid_t reported;
static void note_child(int signal, siginfo_t* info, void* context) { reported = info->si_pid; }

static void signalling(void) {
  sigaction(SIGCHLD,
            &(struct sigaction){.sa_sigaction = note_child, .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
  const pid_t child = CHILD(for (;;) pause());
  EXPECT(waitpid(child, NULL, WNOHANG) == 0 && kill(child, SIGSTOP) == 0);
  EXPECT(WIFSTOPPED(status_of(child, WUNTRACED)) && kill(child, SIGCONT) == 0);
  EXPECT(WIFCONTINUED(status_of(child, WCONTINUED)) && kill(child, SIGTERM) == 0);
  EXPECT(status_of(child, 0) == SIGTERM);
  while (reported != child) sched_yield();
  const pid_t spinner = CHILD(for (;;));
  EXPECT(kill(spinner, SIGKILL) == 0 && status_of(spinner, 0) == SIGKILL);
}

static void signal_descriptor(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  sigprocmask(SIG_BLOCK, &set, NULL);
  const int fd = signalfd(-1, &set, 0);
  const pid_t child = CHILD(_exit(5));
  struct signalfd_siginfo info;
  EXPECT(read(fd, &info, sizeof info) == sizeof info);
  EXPECT((pid_t)info.ssi_pid == child && info.ssi_status == 5);
}

static void broken_pipe(void) {
  int ends[2];
  EXPECT(pipe(ends) == 0);
  const pid_t child = CHILD(close(ends[0]); signal(SIGPIPE, SIG_DFL);
                            while (write(ends[1], text, sizeof text) > 0));
  EXPECT(read(ends[0], text, 1) == 1 && close(ends[0]) == 0 && status_of(child, 0) == SIGPIPE);
  EXPECT(status_of(CHILD(_exit(write(ends[1], text, 1))), 0) == SIGPIPE);
}

static void groups(void) {
  const pid_t first = CHILD(pause());
  const pid_t second = CHILD(pause());
  EXPECT(setpgid(first, first) == 0 && setpgid(second, first) == 0 && getpgid(second) == first);
  EXPECT(kill(-first, SIGUSR1) == 0 && waitpid(-first, NULL, 0) > 0 &&
         waitpid(-first, NULL, 0) > 0);
  EXPECT(status_of(CHILD(EXPECT(setsid() == getpid() && getsid(0) == getpid())), 0) == 0);
}

static void orphans(void) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sem_t* ready = shared_page();
  sem_init(ready, 1, 0);
  const pid_t child =
      CHILD(CHILD(prctl(PR_SET_PDEATHSIG, SIGUSR2); sem_post(ready); pause()); sem_wait(ready));
  int status = status_of(child, 0);
  EXPECT(status == 0 && wait(&status) > 0 && status == SIGUSR2);

  /* One that was dead already is reported as it died. */
  sigset_t one = {0};
  siginfo_t info;
  EXPECT(sigaddset(&one, SIGCHLD) == 0 && sigprocmask(SIG_BLOCK, &one, NULL) == 0);
  const pid_t bystander =
      CHILD(CHILD(waitid(P_PID, CHILD(raise(SIGKILL)), &info, WEXITED | WNOWAIT)); pause());
  EXPECT(sigwaitinfo(&one, &info) == SIGCHLD && info.si_code == CLD_KILLED);
  EXPECT(info.si_status == SIGKILL && kill(bystander, SIGKILL) == 0);
  while (wait(NULL) > 0) continue;
  signal(SIGCHLD, SIG_IGN);
  CHILD();
  EXPECT(wait(NULL) < 0 && errno == ECHILD);
}

static void spawning(void) {
  pid_t child;
  char* arguments[] = {"nothing", NULL};
  EXPECT(posix_spawn(&child, "/no/such/program", NULL, NULL, arguments, NULL) == ENOENT);
  EXPECT(wait(NULL) < 0);
}

static void one_clock(void) {
  const long start = milliseconds();
  const pid_t child = CHILD(usleep(40000); while (clock() < CLOCKS_PER_SEC / 200));
  struct rusage usage;
  EXPECT(wait4(child, NULL, 0, &usage) == child && milliseconds() - start >= 40);
  EXPECT(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec >= 4000);
}

static void spinning(void) {
  volatile int* flag = shared_page();
  const pid_t child = CHILD(while (*flag != 1); *flag = 2);
  for (*flag = 1; *flag != 2;);
  EXPECT(status_of(child, 0) == 0);
}

static void dead_owner(void) {
  pthread_mutex_t* mutex = shared_page();
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(mutex, &kind);
  EXPECT(status_of(CHILD(pthread_mutex_lock(mutex)), 0) == 0);
  EXPECT(pthread_mutex_lock(mutex) == EOWNERDEAD);
}

static void process_descriptor(void) {
  const pid_t child = CHILD(pause());
  const int fd = (int)syscall(SYS_pidfd_open, child, 0);
  struct pollfd ended = {fd, POLLIN, 0};
  EXPECT(poll(&ended, 1, 0) == 0 && syscall(SYS_pidfd_send_signal, fd, SIGTERM, NULL, 0) == 0);
  siginfo_t info;
  EXPECT(poll(&ended, 1, -1) == 1 && waitid(P_PIDFD, fd, &info, WEXITED) == 0);
  EXPECT(info.si_pid == child && info.si_status == SIGTERM);
}

/* The runtime leaves this wait to the host. */
static void record_lock(void) {
  const int file = fileno(tmpfile());
  EXPECT(lockf(file, F_LOCK, 0) == 0);
  const pid_t child = CHILD(EXPECT(lockf(file, F_LOCK, 0) == 0));
  usleep(5000);
  EXPECT(lockf(file, F_ULOCK, 0) == 0 && status_of(child, 0) == 0);
}

static void on_signal(int signal) {}

/* So does this one, and the runtime's signals have to reach the process there. */
static void signal_in_lock(void) {
  const int file = fileno(tmpfile());
  EXPECT(lockf(file, F_LOCK, 0) == 0);
  sigaction(SIGRTMIN + 1, &(struct sigaction){.sa_handler = on_signal}, NULL);
  const pid_t child = CHILD(EXPECT(lockf(file, F_LOCK, 0) < 0 && errno == EINTR));
  usleep(1000);
  EXPECT(kill(child, SIGSTOP) == 0 && WIFSTOPPED(status_of(child, WUNTRACED)));
  EXPECT(kill(child, SIGCONT) == 0);
  int status = 1;
  while (kill(child, SIGRTMIN + 1) == 0 && waitpid(child, &status, WNOHANG) == 0) usleep(1000);
  EXPECT(status == 0);
}

static void late_crash(void) {
  CHILD(for (volatile int step = 0; step < 8000000; ++step) if (step % 100000 == 0) usleep(100);
        crash());
}

static void left_polling(void) { CHILD(for (;;) usleep(100)); }

static void idle(void) { status_of(CHILD(pause()), 0); }

static void deadlock(void) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  status_of(CHILD(pthread_mutex_lock(&mutex); pthread_mutex_lock(&mutex)), 0);
}

#define DEED(name) {#name, name}
static const struct {
  const char* name;
  void (*run)(void);
} deeds[] = {DEED(ids),         DEED(signalling),   DEED(signal_descriptor),  DEED(groups),
             DEED(broken_pipe), DEED(orphans),      DEED(spawning),           DEED(one_clock),
             DEED(spinning),    DEED(dead_owner),   DEED(process_descriptor), DEED(record_lock),
             DEED(late_crash),  DEED(left_polling), DEED(signal_in_lock),     DEED(idle),
             DEED(deadlock)};

/* The writer passes the input on, and the reader checks that it follows what the parent had written
 * before the snapshot. The first letter chooses who crashes. The status is the input's length. */
static int pipeline(const char* path, const int ends[2]) {
  EXPECT(write(ends[1], "<", 1) == 1);
  const pid_t writer = CHILD(close(ends[0]); read_input(path); if (text[0] == 'w') crash();
                             EXPECT(write(ends[1], text, strlen(text)) > 0));
  close(ends[1]);
  const pid_t reader = CHILD(
      int size = 0; for (ssize_t more; (more = read(ends[0], text + size, 4)) > 0;) size += more;
      EXPECT(text[0] == '<'); if (text[1] == 'r' && memcmp(text + 2, "eader", 5) == 0) crash();
      _exit(text[1] == 'p' ? 100 : size - 1));
  close(ends[0]);
  status_of(writer, 0);
  const int status = WEXITSTATUS(status_of(reader, 0));
  if (status == 100) abort();
  return status;
}

/* It makes its output file before it reads its input, and gives the size that the file ends with.
 * The first letter may have it remove the file, append to it, or write through a mapping. */
static int with_output(const char* path, int access) {
  const int output = open("output", access | O_CREAT | O_EXCL, 0600);
  EXPECT(write(output, "<", 1) == 1);
  read_input(path);
  char* mapped =
      text[0] == 'm' ? mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, output, 0) : NULL;
  if (mapped != NULL) return *mapped == '<' ? (*mapped = '>', 0) : 255;
  if (text[0] == 'a') fcntl(output, F_SETFL, O_APPEND);
  EXPECT(write(output, text, strlen(text)) > 0);
  const ssize_t size = read(open("output", O_RDONLY), text, sizeof text);
  EXPECT(text[0] == '<' && (text[1] != 'r' || unlink("output") == 0));
  return (int)size;
}

int main(int argc, char** argv) {
  const char* shape = argv[2];
  int ends[2];
  if (strcmp(shape, "pipe") == 0 && pipe(ends) == 0) return pipeline(argv[1], ends);
  if (strcmp(shape, "terminal") == 0 && open("/dev/ptmx", O_RDWR) >= 0 && pipe(ends) == 0) {
    return pipeline(argv[1], ends);
  }
  if (strcmp(shape, "sockets") == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0) {
    return pipeline(argv[1], ends);
  }
  if (strcmp(shape, "output") == 0) return with_output(argv[1], O_RDWR);
  if (strcmp(shape, "written") == 0) return with_output(argv[1], O_WRONLY);
  if (strcmp(shape, "large") == 0) {
    EXPECT(ftruncate(creat("large", 0600), 10 << 20) == 0);
    return with_output(argv[1], O_RDWR);
  }
  if (strcmp(shape, "dated") == 0) {
    struct stat file;
    EXPECT(futimens(creat("dated", 0600), (struct timespec[]){{5, 0}, {5, 0}}) == 0);
    read_input(argv[1]);
    return stat("dated", &file) == 0 ? (int)file.st_mtime : 255;
  }
  if (strcmp(shape, "daemon") == 0) {
    CHILD(pause());
    EXPECT(daemon(1, 1) == 0);
    read_input(argv[1]);
    if (text[0] == 'w') crash();
    return (int)strlen(text);
  }
  if (strcmp(shape, "late_daemon") == 0) {
    EXPECT(access(argv[1], R_OK) == 0 && daemon(1, 1) == 0);
    read_input(argv[1]);
    while (text[0] == 'w') pause();
    return (int)strlen(text);
  }
  read_input(argv[1]);
  for (size_t index = 0; index < sizeof deeds / sizeof *deeds; ++index) {
    if (strcmp(text, deeds[index].name) != 0) continue;
    deeds[index].run();
    return 0;
  }
  return 255;
}
