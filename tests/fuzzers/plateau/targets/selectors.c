/* Three bytes, far apart in a large input, each select one of sixteen handlers. One handler leads
 * on to the next byte, and the last of those crashes. */
#include <stdio.h>
#include <stdlib.h>

static unsigned char data[16384];
static volatile int sink;

#define CASE(value)  \
  case value:        \
    sink += value;   \
    sink ^= data[0]; \
    return;

#define CASES(a, b, c) CASE(a) CASE(b) CASE(c)
#define OTHER_CASES CASES(0, 1, 2) CASES(3, 4, 5) CASES(6, 7, 8) CASES(9, 10, 12) CASES(13, 14, 15)

#define LEVEL(name, offset, next)                              \
  __attribute__((noinline)) static void name(void) {           \
    for (volatile int round = 0; round < 2; ++round) continue; \
    switch (data[offset] & 15) {                               \
      case 11:                                                 \
        next();                                                \
        return;                                                \
        OTHER_CASES                                            \
    }                                                          \
  }

LEVEL(third, 13001, abort)
LEVEL(second, 777, third)
LEVEL(first, 9090, second)

int main(void) {
  if (fread(data, 1, sizeof data, stdin) != sizeof data) return 1;
  first();
  return 0;
}
