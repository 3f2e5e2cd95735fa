// The first release of a program. The first byte of its input picks a bug; after.c is the next.
// With REPLACED, each bug has been fixed and another has taken its place.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noipa))

volatile int* volatile nowhere;
volatile int sink;

APART static void fatal(const char* message) {
  fprintf(stderr, "fatal: %s\n", message);
  abort();
}

#ifndef REPLACED
APART static void store(void) { *nowhere = 1; }

APART static void parse(const unsigned char* input) {
  sink = input[1];
  if (input[0] == 'p') nowhere[2] = 7;
  if (input[0] == 'f') fatal("bad header");
  assert(input[0] != 'a');
}
#else
APART static void store_again(void) { *nowhere = 2; }

APART static void parse(const unsigned char* input) {
  sink = input[1];
  if (input[0] == 'P') nowhere[2] = 7;
  if (input[0] == 'f') fatal("bad length");
  assert(input[0] != 'A');
}
#endif

APART static int descend(const unsigned char* input) {
  volatile char frame[64] = {0};
  if (input[0] == 'r') sink = descend(input);
  return frame[1];
}

APART static void wait_for(const unsigned char* input) {
  if (input[0] == 'h') {
    for (;;) sink += 3;
  }
}

int main(void) {
  unsigned char input[8] = {0};
  if (read(0, input, sizeof input) < 1) return 0;
#ifndef REPLACED
  if (input[0] == 's') store();
#else
  if (input[0] == 's') store_again();
#endif
  parse(input);
  descend(input);
  wait_for(input);
  return 0;
}
