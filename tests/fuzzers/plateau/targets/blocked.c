/* The first input to pass the check fails soon after, on the bytes that follow: by a crash, or with
 * an argument by a hang. An abort lies further on. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static volatile uint32_t sink;
static uint32_t* volatile null;

int main(int argc, char** argv) {
  uint32_t words[64] = {0};
  if (fread(words, 1, sizeof words, stdin) < sizeof words) return 1;
  if (words[8] * 3 != 0x1234567) return 1;

  for (int index = 0; index < 4; ++index) {
    if (words[20 + index] & 1) ++sink;
  }
  if (words[9] > 16 || words[10] > 16) {
    while (argc > 1) ++sink;
    sink = *null;
  }
  if (words[40] == 0xfeedbeef) abort();
  return 0;
}
