/* executes INPUT HELPER. It reads a wish, and has the helper, which is some build of this same
 * file, do the rest. The helper finds the wish and the input's path in its environment. */
#include <pthread.h>
#include <spawn.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <time.h>

#include "script.h"

/* Builds differ in this, so that they have other code at the same addresses. */
#ifndef MARK
#define MARK 1
#endif

enum { kept_fd = 20, closed_fd = 21 };

static char* helper;
static char* arguments[] = {"called", "last", NULL};
static char wish_variable[80], input_variable[4200];
static char* variables[] = {wish_variable, input_variable, "ASAN_OPTIONS=verbosity=0", NULL};
static int used;

static int file_has(const char* path, const char* text, size_t size) {
  static char contents[8192];
  const ssize_t length = read(open(path, O_RDONLY), contents, sizeof contents);
  return length > 0 && memmem(contents, length, text, size) != NULL;
}

static void check_state(void) {
  struct sigaction action;
  sigset_t set;
  stack_t alternate;
  struct itimerval alarm;
  char path[4096] = "", name[16];
  EXPECT(fcntl(kept_fd, F_GETFD) == 0 && fcntl(closed_fd, F_GETFD) < 0);
  EXPECT(sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
  EXPECT(sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN);
  EXPECT(sigprocmask(SIG_BLOCK, NULL, &set) == 0 && sigismember(&set, SIGUSR2));
  EXPECT(sigpending(&set) == 0 && sigismember(&set, SIGUSR2));
  EXPECT(sigaltstack(NULL, &alternate) == 0 && alternate.ss_flags == SS_DISABLE);
  EXPECT(getitimer(ITIMER_REAL, &alarm) == 0 && alarm.it_value.tv_sec > 900);
  EXPECT(alarm.it_interval.tv_sec == 7);
  EXPECT(gettid() == getpid());
  EXPECT(prctl(PR_GET_NAME, name) == 0 && strcmp(name, "old name") != 0);
  EXPECT(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
  struct stat own, named;
  EXPECT(stat(path, &own) == 0 && stat((char*)getauxval(AT_EXECFN), &named) == 0);
  EXPECT(own.st_ino == named.st_ino || file_has((char*)getauxval(AT_EXECFN), "#!", 2));
  EXPECT(file_has("/proc/self/cmdline", "\0last", 6));
  EXPECT(file_has("/proc/self/environ", "WISH=state", 10));
  EXPECT(file_has("/proc/self/environ", "verbosity=0", 11));
  char* const heap = sbrk(1 << 20);
  EXPECT(heap != (char*)-1 && heap[1 << 19] == 0);
  usleep(150000); /* The old program's timer would kill it, and its other thread would exit. */
}

__attribute__((noinline)) static void crash_here(void) { *(volatile int*)8 = MARK; }

static int help(void) {
  strcpy(wanted, getenv("WISH"));
  EXPECT(used++ == 0);
  if (asked("state") || asked("state-thread")) check_state();
  if (asked("crash") || asked("child-crash")) crash_here();
  if (asked("default-action")) raise(SIGUSR1);
  if (asked("overflow") || asked("fits")) {
    volatile char* block = malloc(24);
    block[asked("fits") ? 23 : 24] = 1;
  }
  if (strncmp(wanted, "magic", 5) == 0) {
    uint32_t word = 0;
    EXPECT(pread(open(getenv("INPUT"), O_RDONLY), &word, 4, 6) == 4);
    if (word * 3 == 0x2468ace1) abort();
  }
  if (asked("again") && getenv("AGAIN") == NULL) {
    putenv("AGAIN=");
    execv("/proc/self/exe", arguments);
    return 99;
  }
  return 10 + MARK;
}

static void* execute(void* unused) {
  if (asked("state") || asked("state-thread")) raise(SIGUSR2);
  execve(helper, arguments, variables);
  _exit(98);
}

static void* exit_soon(void* unused) {
  usleep(100000);
  _exit(97);
}

static void on_signal(int signal) { _exit(96); }

static void make_state(void) {
  static char alternate[65536];
  sigset_t set;
  timer_t timer;
  pthread_t thread;
  EXPECT(dup3(2, kept_fd, 0) >= 0 && dup3(2, closed_fd, O_CLOEXEC) >= 0);
  signal(SIGHUP, SIG_IGN);
  sigemptyset(&set);
  sigaddset(&set, SIGUSR2);
  sigprocmask(SIG_BLOCK, &set, NULL);
  sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{7, 0}, {1000, 0}}, NULL);
  prctl(PR_SET_NAME, "old name");
  memset(sbrk(1 << 20), 1, 1 << 20);
  EXPECT(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
  timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 100000000}}, NULL);
  pthread_create(&thread, NULL, exit_soon, NULL);
  if (!asked("state-thread")) return;
  pthread_create(&thread, NULL, execute, NULL);
  pthread_join(thread, NULL);
}

/* Both ways to start a program report the error, and leave the caller as it was. */
static int fail(void) {
  static char long_string[200000];
  char* long_arguments[] = {memset(long_string, 'x', sizeof long_string - 1), NULL};
  char** given = asked("too-long") ? long_arguments : arguments;
  pid_t child;
  const int error = posix_spawn(&child, helper, NULL, NULL, given, variables);
  const int fd = fcntl(2, F_DUPFD_CLOEXEC, 0);
  EXPECT(execve(helper, given, variables) < 0 && errno == error);
  EXPECT(fcntl(fd, F_GETFD) == FD_CLOEXEC && signal(SIGUSR1, SIG_DFL) == on_signal);
  return error;
}

int main(int argc, char** argv) {
  if (getenv("WISH") != NULL) return help();
  read_wish(argv[1]);
  helper = argv[2];
  used = 1;
  snprintf(wish_variable, sizeof wish_variable, "WISH=%s", wanted);
  snprintf(input_variable, sizeof input_variable, "INPUT=%s", argv[1]);
  signal(SIGUSR1, on_signal);
  if (asked("fail") || asked("too-long")) return fail();
  if (asked("state") || asked("state-thread")) make_state();
  if (asked("stay")) return MARK;
  if (strncmp(wanted, "child", 5) != 0) execute(NULL);
  int status;
  if (fork() == 0) execute(NULL);
  EXPECT(wait(&status) > 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) + 20 * MARK : 0;
}
