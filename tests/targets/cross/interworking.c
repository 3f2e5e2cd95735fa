/* Opens its input in one instruction set and exits in the other. With a second argument, the two
 * change places. In between, one call goes to both. */
#include <sys/syscall.h>

#include "../programs/script.h"

#define DEFINE_CALL(set)                                                                       \
  __attribute__((noinline, target(#set))) static long call_in_##set(long number, long first) { \
    register long r0 __asm__("r0") = first, r1 __asm__("r1") = 0;                              \
    __asm__ volatile("push {r7}; mov r7, %2; svc 0; pop {r7}"                                  \
                     : "+r"(r0)                                                                \
                     : "r"(r1), "r"(number)                                                    \
                     : "memory");                                                              \
    return r0;                                                                                 \
  }
DEFINE_CALL(arm)
DEFINE_CALL(thumb)

static long (*volatile calls[])(long, long) = {call_in_thumb, call_in_arm};

int main(int argc, char** argv) {
  const int first = argc > 2;
  const long size = read(calls[first](SYS_open, (long)argv[1]), wanted, sizeof wanted);
  for (int round = 0; round < size; ++round) EXPECT(calls[round % 2](SYS_getpid, 0) == getpid());
  calls[!first](SYS_exit_group, size);
}
