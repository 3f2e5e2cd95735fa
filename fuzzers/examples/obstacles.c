/* A program to try the published ideas on: `obstacles NAME FILE`. Each obstacle suits one idea. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define TEN(each, n)                                                                      \
  each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) \
      each(n##8) each(n##9)
#define FIFTY(each, a, b, c, d, e) TEN(each, a) TEN(each, b) TEN(each, c) TEN(each, d) TEN(each, e)
#define HUNDRED(each) FIFTY(each, 10, 11, 12, 13, 14) FIFTY(each, 15, 16, 17, 18, 19)

static volatile unsigned char input[4096];
static size_t size;
static volatile int sink;

/* Each right byte takes a new edge, so all before it must stay as they are. */
#define RIGHT(n) \
  if (input[(n) - 10] != (unsigned char)((n) * 37)) return (n);

/* For FairFuzz: a long header, which blind mutation keeps breaking. */
static int header(void) { TEN(RIGHT, 1) TEN(RIGHT, 2) TEN(RIGHT, 3) abort(); }

/* For MOpt: only the length counts, so most mutators are of no use. */
#define LONG(n) \
  if (size / 8 == (n) - 100) sink = (n);
static int lengths(void) {
  HUNDRED(LONG);
  return 0;
}

/* For IJON: every step takes the same edges, wherever it leads. A wall ends the walk. */
static const char walls[9][16] = {"###############", "#   #     #   #", "### # ### # # #",
                                  "#   #   #   # #", "# ##### ##### #", "#     #   #   #",
                                  "##### ### # ###", "#         #  *#", "###############"};
int x = 1;
int y = 1;

APART char step(unsigned direction) {
  x += (direction == 0) - (direction == 1);
  y += (direction == 2) - (direction == 3);
  return walls[y][x];
}

static int maze(void) {
  for (size_t i = 0; i < size; ++i) {
    const char found = step(input[i] % 4U);
    if (found == '*') abort();
    if (found == '#') return 1;
  }
  return 0;
}

/* For directed fuzzing: one of many commands leads to the function that has just been patched. */
APART int patched(void) {
  if (sink == 0) abort();
  return 0;
}

APART static int towards_patch(void) {
  RIGHT(11) RIGHT(12) RIGHT(13) RIGHT(14) RIGHT(15) return patched();
}

#define OPTION(n) \
  if (input[1 + (n) % 10] == (unsigned char)(n)) sink = (n);
static int menu(void) {
  if (input[0] == 'p') return towards_patch();
  HUNDRED(OPTION);
  return 0;
}

/* For a hook: the bug lies behind a keyed hash of the whole input. */
APART int verify(void) {
  uint64_t hash = 0x5ec2e7;
  for (size_t i = 0; i < size; ++i) hash = (hash ^ hash >> 29 ^ input[i]) * 0x100000001b3;
  return hash == 1;
}

static int signed_message(void) {
  int (*volatile check)(void) = verify;
  if (!check()) return 1;
  RIGHT(10) RIGHT(11) abort();
}

/* For differential fuzzing: two readers of a number, of which only one knows of octal. */
static int number(int base) {
  char* end = NULL;
  const long value = strtol((const char*)input, &end, base);
  if (input[0] < '0' || input[0] > '9' || *end != ';' || input[1] == 'x' || input[1] == 'X')
    return 1;
  return printf("%ld\n", value) < 0;
}

int main(int argc, char** argv) {
  const char* name = argc == 3 ? argv[1] : "";
  const ssize_t got = argc == 3 ? read(open(argv[2], O_RDONLY), (void*)input, sizeof input - 1) : 0;
  size = got > 0 ? (size_t)got : 0;
  if (strcmp(name, "header") == 0) return header();
  if (strcmp(name, "lengths") == 0) return lengths();
  if (strcmp(name, "maze") == 0) return maze();
  if (strcmp(name, "menu") == 0) return menu();
  if (strcmp(name, "signed") == 0) return signed_message();
  if (strcmp(name, "decimal") == 0) return number(10);
  if (strcmp(name, "any-base") == 0) return number(0);
  fputs("usage: obstacles header|lengths|maze|menu|signed|decimal|any-base FILE\n", stderr);
  return 2;
}
