/* Crashes that are simple, but far from the seed. The first argument chooses one. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static char data[1 << 20];

int main(int argc, char** argv) {
  if (argv[1][0] == 'l') {
    if (fread(data, 1, sizeof data, stdin) > 300000) abort();
  } else if (argv[1][0] == 'd') {
    int first = 0;
    int second = 0;
    if (scanf("%d %d", &first, &second) == 2 && first == 715309 && second == 3 * first + 1) abort();
  } else {
    uint32_t word = 0;
    if (fread(&word, sizeof word, 1, stdin) != 1) return 1;
    for (volatile int round = 0; round < 150000; ++round) continue;
    volatile uint32_t result = 3 * word + 7;
    if (result == 0x4b1d5eed) abort();
  }
  return 0;
}
