/* Every way in which a run can end. */
#include <pthread.h>
#include <setjmp.h>
#include <spawn.h>

#include "script.h"

static sigjmp_buf way_out;
static volatile int zero;

static void fault(void) { *(volatile int*)(long)zero = 1; }
static void leave(int signal) { _exit(signal == SIGALRM ? 9 : 1); }
static void report_and_leave(int signal) {
  fprintf(stderr, "fatal signal %d\n", signal);
  exit(1);
}
static void jump_out(int signal) { siglongjmp(way_out, signal); }
static void* fault_in_thread(void* unused) { return fault(), unused; }

static int recurse(int depth) {
  volatile char frame[256] = {(char)depth};
  return recurse(depth + 1) + frame[0];
}

/* From far below any frame that a handler had. */
static void exit_from_depth(int status) {
  volatile char* deep = alloca(1 << 16);
  deep[0] = (char)status;
  exit(deep[0]);
}

static void handle(int signal, void (*handler)(int), int on_own_stack) {
  const stack_t stack = {.ss_sp = map_pages(16, PROT_READ | PROT_WRITE), .ss_size = 16 * 4096};
  const struct sigaction action = {.sa_handler = handler,
                                   .sa_flags = on_own_stack ? SA_ONSTACK : 0};
  EXPECT(sigaltstack(&stack, NULL) == 0 && sigaction(signal, &action, NULL) == 0);
}

int main(int argc, char** argv) {
  read_wish(argv[1]);
  pthread_t thread;
  if (sigsetjmp(way_out, 1)) exit_from_depth(7);

  if (asked("exit")) return 42;
  if (asked("segv")) fault();
  if (asked("abort")) abort();
  if (asked("divide")) return argc / zero;
  if (asked("illegal")) __builtin_trap();
  if (asked("wild-jump")) ((void (*)(void))0x1234567)();
  if (asked("overflow")) return recurse(0);
  if (asked("terminate")) kill(getpid(), SIGTERM);
  if (asked("bus"))
    return ((volatile char*)mmap(0, 8192, PROT_READ, MAP_PRIVATE, open(argv[1], 0), 0))[4096];
  if (asked("past-break")) return ((volatile char*)sbrk(1 << 16))[(1 << 16) + 8192];
  if (asked("far-break")) memset(sbrk(1 << 18), 1, 1 << 18);
  if (asked("thread-fault")) pthread_create(&thread, NULL, fault_in_thread, NULL), pause();
  if (asked("child-fault") && fork() == 0) fault();
  if (asked("child-fault")) return wait(NULL) > 0 ? 5 : 6;
  if (asked("handled-fatally")) handle(SIGSEGV, report_and_leave, 0), fault();
  if (asked("handled-overflow")) handle(SIGSEGV, leave, 1), recurse(0);
  if (asked("handled-abort")) handle(SIGABRT, leave, 0), abort();
  if (asked("recovered")) handle(SIGSEGV, jump_out, 0), fault();
  if (asked("recovered-overflow")) handle(SIGSEGV, jump_out, 1), recurse(0);
  if (asked("alarm")) handle(SIGALRM, leave, 0), ualarm(2000, 0), pause();
  if (asked("unheard-alarm")) ualarm(20000, 0);
  while (asked("spin")) ++zero;
  if (asked("block")) pause();
  if (asked("doze")) sleep(3600);
  if (asked("allocate")) return malloc((size_t)(300 + zero) << 20) == NULL ? 3 : 0;
  if (asked("allocate-bit-by-bit")) {
    for (int count = 0; count < 3000; ++count) {
      void* volatile block = malloc(100000);
      if (block == NULL) return 3;
    }
  }
  if (asked("system")) return WEXITSTATUS(system("exit 23"));
  if (asked("popen")) return getc(popen("echo x", "r"));
  if (asked("spawn-missing"))
    return posix_spawnp(&(pid_t){0}, "no-such", NULL, NULL, argv, environ);
  if (asked("exec")) execl("/bin/sh", "sh", "-c", "exit 24", NULL);
  if (asked("daemon") && fork() == 0) {
    setsid();
    for (int second = 0; second < 100; ++second) sleep(1);
  }
  if (asked("daemon")) usleep(5000);
  return 0;
}
