/* Takes long, and then compares the first field with 200 numbers to no effect. The next byte can
 * crash it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char words[20000][4];
static volatile int sink;

int main(void) {
  unsigned char data[16] = {0};
  if (fread(data, 1, sizeof data, stdin) != sizeof data) return 1;
  for (int round = 0; round < 4; ++round)
    qsort(words, sizeof words / sizeof *words, sizeof *words, (__compar_fn_t)strcmp);
  volatile unsigned field;
  memcpy((void*)&field, data, sizeof field);
  for (volatile unsigned value = 1; value <= 200; ++value) {
    if (3 * field == 3 * value * 0x10101 && sink) return 2;
  }
  if (data[4] == 77) abort();
  return 0;
}
