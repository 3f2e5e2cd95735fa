/* One bug for each letter, in a function of its own. The input is that letter, a byte that picks
 * the path to the bug, and eight bytes that it may use as an address or a size. */
#include <assert.h>
#include <endian.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))
#define UNGUARDED __attribute__((noipa, no_stack_protector))

static unsigned char input[4096];
static volatile int sink;
static volatile uintptr_t wild;

APART void reads(void) { sink = *(int*)wild; }
APART void writes(void) { *(int*)wild = 1; }
#if defined(__x86_64__) || defined(__i386__)
APART void increments(void) { __asm__("incl %0" : "+m"(*(int*)wild)); }
#else
APART void increments(void) {}
#endif
APART void calls(void) { ((void (*)(void))wild)(), ++sink; }
APART void measures(void) { sink = (int)strlen((char*)wild); }
/* It ends in a jump, so it has no frame when the C library faults. */
APART size_t hands_over(void) { return strlen((char*)wild); }
APART void hands_over_twice(void) {
  if (input[1] & 1) sink = (int)hands_over() + 1;
  sink ^= (int)hands_over();
}
APART void copies(void) { memcpy((char*)wild, input, 1 + input[1] * 9), ++sink; }
APART void prints(void) { printf("%d %s %d\n", sink, (char*)(wild | 1), sink), ++sink; }
static sigjmp_buf recovery;
static void recover(int signal) { siglongjmp(recovery, 1); }

/* The vDSO writes the result, unless the clock is one that only the kernel has. */
APART void reads_clock(void) {
  void* const result = (void*)wild;
  if (input[10] == 0) sink = clock_gettime(CLOCK_MONOTONIC, result);
  if (input[10] == 1) sink = gettimeofday(result, NULL);
  if (input[10] == 2) sink = (int)time(result);
  if (input[10] == 3) sink = gettimeofday(&(struct timeval){0}, result);
  if (input[10] == 6) sink = clock_gettime(CLOCK_BOOTTIME_ALARM, result) == 0;
  if (input[10] == 7) {
    signal(SIGSEGV, recover);
    if (sigsetjmp(recovery, 1) == 0) sink = (int)time(result);
  }
  if (input[10] == 5) sink = syscall(SYS_clock_gettime, CLOCK_MONOTONIC, result) == 0;
  if (input[10] == 4) sink = clock_gettime(CLOCK_PROCESS_CPUTIME_ID, result) == 0;
}
APART void reads_above_stack(void) {
  void* volatile mapping = malloc(32 << 20);
  sink = ((volatile char*)__builtin_frame_address(0))[wild];
  free(mapping);
}
APART void aborts(void) {
  if (!sink) abort();
}
APART void asserts(void) { assert(sink == 77); }
APART void asserts_too(void) { assert(sink == 78); }
APART void divides(void) { sink = input[0] / input[100]; }
APART void divides_too(void) { sink = input[1] / input[101] + 1; }

APART void is_illegal(void) {
#if defined(__aarch64__) || defined(__arm__)
  __asm__ volatile(".word 0xe7f0def0, 0");
#elif defined(__mips16)
  __asm__ volatile(".insn; .half 0xe809");
#elif defined(__mips__)
  __asm__ volatile(".word 0xec000000");
#else
  __builtin_trap();
#endif
}

APART void fill(char* buffer) { memset(buffer, 0x50 + input[1] % 8, 80); }

UNGUARDED void smashes(void) {
  char buffer[8];
  fill(buffer);
}

/* On AArch64 a buffer lies above its own function's return address. */
UNGUARDED void is_smashed(void) { smashes(), ++sink; }

APART void trips_guard(void) {
  char buffer[8];
  fill(buffer);
}

APART void trips_guard_too(void) {
  char buffer[16];
  fill(buffer);
}

APART void frees_twice(void) {
  void* volatile block = malloc(24);
  free(block);
  free(block);
  ++sink;
}

/* Where the stack ends depends on the path: in either function, or in the C library. */
APART int pong(int depth);
APART int recurses(int depth) {
  char text[40];
  if (input[1] & 1) snprintf(text, sizeof text, "%d", depth);
  if (input[1] & 2) return recurses(depth + 1) * 3 + text[0];
  return pong(depth + 1) ^ text[0];
}
APART int pong(int depth) {
  volatile char room[200];
  room[depth % 200] = 1;
  return recurses(depth) * 5 + room[0];
}
APART void starts_recursion(void) {
  volatile char* shift = __builtin_alloca(1 + input[1] * 24);
  *shift = 0;
  sink = recurses(0);
}

APART void* thread_main(void* bug) { return ((void (*)(void))bug)(), NULL; }
APART void in_thread(void (*bug)(void)) {
  pthread_t thread;
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 18);
  pthread_create(&thread, &small, thread_main, bug);
  pthread_join(thread, NULL);
}

APART void in_child(void (*bug)(void)) {
  int status;
  if (fork() == 0) bug(), _exit(0);
  wait(&status);
  if (WIFSIGNALED(status)) abort();
}

static void exit_quietly(int signal) { _exit(1); }
static void abort_instead(int signal) { abort(); }
static void raise_again(int number) { signal(number, SIG_DFL), raise(number); }

APART void with_handler(void (*bug)(void), void (*handler)(int)) {
  signal(SIGSEGV, handler);
  signal(SIGBUS, handler);
  bug(), ++sink;
}

APART void left(void (*bug)(void), int turns);
APART void right(void (*bug)(void), int turns) {
  volatile char room[100];
  room[turns % 100] = 0;
  if (turns > 1)
    (turns & 1 ? left : right)(bug, turns >> 1);
  else
    bug();
  sink += room[1];
}
APART void left(void (*bug)(void), int turns) {
  if (turns > 1)
    (turns & 1 ? left : right)(bug, turns >> 1);
  else
    bug();
  ++sink;
}

int main(int argc, char** argv) {
  static void (*const bugs[128])(void) = {['r'] = reads,
                                          ['w'] = writes,
                                          ['i'] = increments,
                                          ['c'] = calls,
                                          ['m'] = measures,
                                          ['y'] = copies,
                                          ['p'] = prints,
                                          ['a'] = aborts,
                                          ['s'] = asserts,
                                          ['S'] = asserts_too,
                                          ['d'] = divides,
                                          ['D'] = divides_too,
                                          ['u'] = is_illegal,
                                          ['h'] = is_smashed,
                                          ['g'] = trips_guard,
                                          ['G'] = trips_guard_too,
                                          ['f'] = frees_twice,
                                          ['e'] = starts_recursion,
                                          ['t'] = hands_over_twice,
                                          ['k'] = reads_clock,
                                          ['b'] = reads_above_stack};
  read(0, input, sizeof input);
  uint64_t little_endian;
  memcpy(&little_endian, input + 2, sizeof little_endian);
  const uintptr_t address = le64toh(little_endian);
  wild = address == 1 ? (uintptr_t)"read-only" & -4 : address;
  void (*const bug)(void) = bugs[input[0] & 127];
  if (bug == NULL) return 0;
  switch (input[1]) {
    case 255:
      in_thread(bug);
      break;
    case 254:
      in_child(bug);
      break;
    case 253:
      with_handler(bug, exit_quietly);
      break;
    case 252:
      with_handler(bug, abort_instead);
      break;
    case 251:
      with_handler(bug, raise_again);
      break;
    default:
      left(bug, input[1]);
  }
  return sink;
}
