/* Code that is entered in every way that there is. Given "a" and "b", a line that ends in a comment
 * runs or does not, as that says. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

static volatile int sink;
static jmp_buf escape;

APART void prepare(void) {
  srand(1);
  sink = 1; /* runs */
}

APART int compare(const void* left, const void* right) {
  return *(const char*)left - *(const char*)right; /* runs */
}

APART void never_called(void) { sink = 2; /* does not */ }

APART void leave_if(int condition) {
  if (condition) longjmp(escape, 1);
}

APART void comes_back(int letter) {
  leave_if(letter == 'z');
  sink = 3; /* runs */
}

APART void stays_away(int letter) {
  leave_if(letter == 'b');
  sink = 4; /* does not */
}

APART void choose(int letter) {
  switch (letter) {
    case '_':
      sink += 5; /* does not */
    case 'a':
      sink *= 6; /* runs */
      break;
    case 'b':
      stays_away(letter); /* runs */
      sink -= 7;          /* does not */
    case 'c':
      sink ^= 8; /* does not */
      break;
    case 'd':
      sink <<= 9; /* does not */
      break;
    case 'e':
      sink |= 10; /* does not */
  }
}

int main(int argc, char** argv) {
  char bytes[2] = {0, 'm'};
  if (argc > 5) {
    never_called(); /* does not */
  }
  prepare(); /* runs */
  bytes[0] = (char)getchar();
  if (setjmp(escape) != 0) {
    sink = 11; /* runs */
    return 0;
  }
  comes_back(bytes[0]);
  choose(bytes[0]);
  qsort(bytes, 2, 1, compare);
  return 0;
}
