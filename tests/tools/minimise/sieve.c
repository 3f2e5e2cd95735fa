/* sieve IN [ARGUMENT]: takes a branch for each of the letters a to h in its input, and has bugs
 * that depend on a few bytes each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define LETTER(name) \
  APART static void name(void) { sink += #name[0]; }

static volatile int sink;
static unsigned char data[1 << 21];

LETTER(a)
LETTER(b)
LETTER(c)
LETTER(d)
LETTER(e)
LETTER(f) LETTER(g) LETTER(h) static void (*const letters[])(void) = {a, b, c, d, e, f, g, h};

APART static void scattered(void) { *(volatile int*)8 = 1; }
APART static void fixed(void) { *(volatile int*)16 = 2; }
APART static void shallow(void) { *(volatile int*)24 = 3; }

/* Whether these bytes occur in this order, with anything between them. */
static int holds_in_order(size_t size, const char* wanted) {
  for (size_t at = 0; at < size && *wanted; ++at) wanted += data[at] == *wanted;
  return *wanted == 0;
}

int main(int argc, char** argv) {
  const size_t size = fread(data, 1, sizeof data, fopen(argv[1], "rb"));
  if (argc > 2 && strchr(argv[2], '!') && memchr(data, '?', size)) abort();
  if (holds_in_order(size, "<[{(")) scattered();
  if (data[100] == '#' && data[2000] == '$' && data[3000] == '%') fixed();
  if (memchr(data, '<', size)) shallow();
  if (argc > 2 && (memchr(data, '~', size) || (memchr(data, '+', size) && fopen(argv[2], "w")))) {
    fgetc(fopen("/dev/ptmx", "r")); /* Waiting for a terminal takes real time. */
  }
  if (memchr(data, '~', size)) pause();
  if (memchr(data, '^', size)) ((volatile char*)malloc(16 + sink))[16] = 1;
  for (size_t at = 0; at < size; ++at) {
    if (data[at] >= 'a' && data[at] <= 'h') letters[data[at] - 'a']();
  }
  return 0;
}
