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

#define LEVEL(name, offset, next)                                                               \
  __attribute__((noinline)) static void name(void) {                                            \
    for (volatile int round = 0; round < 2; ++round) continue;                                  \
    switch (data[offset] & 15) {                                                                \
      CASE(0)                                                                                   \
      CASE(1)                                                                                   \
    CASE(2)                                                                                     \
    CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) CASE(8) CASE(9) CASE(10) CASE(12) CASE(13) CASE(14) \
        CASE(15) case 11:                                                                       \
      next();                                                                                   \
    }                                                                                           \
  }

LEVEL(third, 13001, abort)
LEVEL(second, 777, third)
LEVEL(first, 9090, second)

int main(void) {
  if (fread(data, 1, sizeof data, stdin) != sizeof data) return 1;
  first();
  return 0;
}
