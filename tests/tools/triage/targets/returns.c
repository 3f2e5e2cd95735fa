/* Returns to places that follow no call. The input is a letter and a digit. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <ucontext.h>

#define APART __attribute__((noipa))

static volatile int sink;
static int* volatile null;

/* A fault wherever it is entered, with one of three signals, as an overflow of the address's low
 * bytes would have it. Its end belongs to no function. */
__asm__(
    ".text; .type field, @function; field: .cfi_startproc; .fill 17, 1, 0xf4; int3; ud2;"
    ".fill 3, 1, 0xf4; .cfi_endproc; .size field, 23; .fill 16, 1, 0xf4");
extern const char field[] __attribute__((visibility("hidden")));

APART void smashes(int distance) {
  const char* volatile* frame = __builtin_frame_address(0);
  frame[1] = field + 16 + distance;
}

APART void faults(void) { sink = *null; }

static void handle(int number) { ++sink; }
APART void after_signal(void) { signal(SIGUSR1, handle), raise(SIGUSR1), faults(), ++sink; }

APART void in_coroutine(void) {
  static char stack[1 << 16];
  ucontext_t main_context, context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  context.uc_link = &main_context;
  makecontext(&context, faults, 0);
  swapcontext(&main_context, &context);
}

int main(void) {
  const int way = getchar();
  if (way == 's') smashes(getchar() - '0');
  if (way == 'h') after_signal();
  if (way == 'c') in_coroutine();
  return sink;
}
