/* An interpreter with five bugs. Each byte of the input is an operation, so there are many ways to
 * each of them. It reads the file that its last argument names, or else standard input. */
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noipa))

static unsigned char code[64];
static size_t size;
static size_t at;
static volatile uint64_t value = 1;

APART static unsigned next(void) { return at < size ? code[at++] : 0; }
APART static uintptr_t wild(void) { return value % 4096 | (value % 2 ? 0 : 0xffULL << 48); }

APART static void store(void) { *(volatile char*)wild() = 0; }
APART static void measure(void) { value += strlen((char*)wild()); }
APART static void divide(void) { value = (unsigned)value / (next() & 15); }
APART static void check(void) { assert(value % 4 != 3); }

APART static int nest(int depth) {
  volatile char room[2000];
  room[value % 2000] = 1;
  if (value & 1) return nest(depth + 1) * 3 + room[0];
  return nest(depth + 2) ^ room[1];
}

APART static void run(int depth);
APART static void block(int depth) { run(depth + 1), value += 3; }
APART static void twice(int depth) { run(depth + 1), value ^= 9, run(depth + 1), ++value; }

APART static void run(int depth) {
  while (at < size && depth < 6) {
    switch (next()) {
      case '+':
        value += next();
        break;
      case '*':
        value *= next();
        break;
      case '<':
        value <<= next() % 40;
        break;
      case '(':
        block(depth);
        break;
      case '[':
        twice(depth);
        break;
      case ')':
        return;
      case 'S':
        store();
        break;
      case 'M':
        measure();
        break;
      case '/':
        divide();
        break;
      case '?':
        check();
        break;
      case 'N':
        value = nest(0);
        break;
    }
  }
}

int main(int argc, char** argv) {
  FILE* file = argc > 1 ? fopen(argv[argc - 1], "rb") : stdin;
  if (file == NULL) return 1;
  size = fread(code, 1, sizeof code, file);
  run(0);
  return 0;
}
