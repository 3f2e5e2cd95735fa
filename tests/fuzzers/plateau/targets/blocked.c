/* The first input to pass the check fails soon after, on the bytes that follow, in the way that the
 * argument names. A trap lies further on. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static volatile uint32_t table[16];

int main(int argc, char** argv) {
  uint32_t words[64] = {0};
  if (fread(words, 1, sizeof words, stdin) < sizeof words) return 1;
  const char way = argv[1][0];
  if (words[8] * 3 != 0x1234567) return 1;

  if (way == 'i') table[0] = table[words[9]] + table[words[10]];
  if (way == 'h' && (words[9] > 16 || words[10] > 16)) {
    for (;;) ++table[0];
  }
  if (way == 'a' && words[9] != 0x31415926) abort();
  if (words[40] == 0xfeedbeef) __builtin_trap();
  return 0;
}
