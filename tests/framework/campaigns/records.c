/* A reader of four-byte records, with 256 kinds that each have three ever rarer steps, so that a
   campaign goes on finding things for a while. Every eighth kind crashes, each in its own place.
   The stored campaigns are of this program, so what it does must not change. */
#include <stdint.h>
#include <stdio.h>

static volatile unsigned sink;

#define KIND(n)                                                     \
  case n:                                                           \
    sink += n;                                                      \
    if (record[1] != (uint8_t)(n * 7 + 1)) break;                   \
    sink ^= n;                                                      \
    if ((record[2] | record[3] << 8) != 0x4001 + n * 151) break;    \
    sink -= n;                                                      \
    if (n % 8 == 7) *(volatile unsigned*)(uintptr_t)(n * 4) = sink; \
    break;
#define FOUR(n) KIND((n)) KIND((n + 1)) KIND((n + 2)) KIND((n + 3))
#define SIXTEEN(n) FOUR(n) FOUR(n + 4) FOUR(n + 8) FOUR(n + 12)
#define SIXTY_FOUR(n) SIXTEEN(n) SIXTEEN(n + 16) SIXTEEN(n + 32) SIXTEEN(n + 48)

int main(int argc, char** argv) {
  FILE* file = argc > 1 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) return 1;
  uint8_t record[4];
  for (int count = 0; count < 2 && fread(record, sizeof record, 1, file) == 1; ++count) {
    switch (record[0]) { SIXTY_FOUR(0) SIXTY_FOUR(64) SIXTY_FOUR(128) SIXTY_FOUR(192) }
  }
  return 0;
}
