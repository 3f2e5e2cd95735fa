// The release after before.c. It has the same bugs, for small letters, among new code. Each capital
// letter picks a new bug that is as like the old one as can be.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noipa))

const char* notes[] = {"these move", "the strings and", "the variables"};
volatile int counts[40];
volatile int* volatile nowhere;
volatile int sink;

APART static void count(const unsigned char* input) {
  for (int index = 0; index < 8; ++index) counts[input[index] % 40] += strlen(notes[index % 3]);
}

APART static void fatal(const char* message) {
  fprintf(stderr, "fatal: %s\n", message);
  abort();
}

APART static void store_again(void) { *nowhere = 1; }

APART static void store(void) { *nowhere = 1; }

APART static void parse(const unsigned char* input) {
  if (input[2] > 100) count(input);
  if (input[0] == 'P') nowhere[2] = 7;
  if (input[0] == 'F') fatal("bad length");
  sink = input[1];
  if (input[0] == 'p') nowhere[2] = 7;
  if (input[3] == 9) puts("nine");
  if (input[0] == 'f') fatal("bad header");
  assert(input[0] != 'A');
  assert(input[0] != 'a');
  counts[3] = input[4];
}

APART static int descend_again(const unsigned char* input) {
  volatile char frame[64] = {0};
  if (input[0] == 'R') sink = descend_again(input);
  return frame[1];
}

APART static int descend(const unsigned char* input) {
  volatile char frame[64] = {0};
  if (input[5] == 4) count(input);
  if (input[0] == 'r') sink = descend(input);
  return frame[1];
}

APART static void wait_for(const unsigned char* input) {
  if (input[0] == 'H') {
    for (;;) sink += 5;
  }
  if (input[0] == 'h') {
    for (;;) sink += 3;
  }
}

int main(void) {
  unsigned char input[8] = {0};
  if (read(0, input, sizeof input) < 1) return 0;
  count(input);
  if (input[0] == 'S') store_again();
  if (input[0] == 's') store();
  parse(input);
  descend_again(input);
  descend(input);
  wait_for(input);
  return 0;
}
