// Fails in each way that is a finding, as the first byte of its standard input says. The rest of
// the input is ignored, but for a second byte that picks a way to the same loop.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))

volatile int* volatile nowhere;
volatile int sink;
void* volatile kept;

APART static int next(int state) { return state * 5 + 1; }
APART static int previous(int state) { return state / 3 - 1; }

APART static void spin(int way) {
  for (;;) sink = way == 'x' ? next(sink) : previous(next(sink));
}

APART static void wait_for_ever(void) {
  int ends[2];
  char byte;
  if (pipe(ends) == 0) sink = read(ends[0], &byte, 1);
}

APART static void hoard(void) {
  for (;;) kept = memset(malloc(1 << 20), 1, 1 << 20);
}

APART static void fault(void) { *nowhere = 1; }

int main(void) {
  char input[64] = {0};
  if (read(0, input, sizeof input) < 1) return 0;
  if (input[0] == 'a') fputs("about to \x1b[2J check\n", stderr);
  assert(input[0] != 'a');
  if (input[0] == 'b') wait_for_ever();
  if (input[0] == 'c' && fork() == 0) fault();
  if (input[0] == 'c') wait(NULL);
  if (input[0] == 'e') return 42;
  if (input[0] == 'h') spin(input[1]);
  if (input[0] == 'm') hoard();
  if (input[0] == 'o') sink = ((volatile char*)(kept = malloc(8)))[8];
  if (input[0] == 'v' && getenv("KEY") != NULL && access("marker", F_OK) == 0) fault();
  return 0;
}
