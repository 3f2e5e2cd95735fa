/* Checks sixteen numbers and then a word, each only if all before it were right. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t words[256];

#define CHECK(index) \
  if (words[index] != 0x9e3779b9U * ((index) + 1)) return 0
#define CHECK_FOUR(first) \
  CHECK(first);           \
  CHECK((first) + 1);     \
  CHECK((first) + 2);     \
  CHECK((first) + 3)

int main(void) {
  if (fread(words, 1, sizeof words - 1, stdin) != sizeof words - 1) return 1;
  CHECK_FOUR(0);
  CHECK_FOUR(4);
  CHECK_FOUR(8);
  CHECK_FOUR(12);
  if (strncmp((const char*)&words[16], "the last link", 13) == 0) abort();
  return 0;
}
