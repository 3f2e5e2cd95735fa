/* Code whose names and lines the tests of symbols know. */
#include <stdio.h>
#include <stdlib.h>

static inline __attribute__((always_inline)) void announce(const char* word) {
  puts(word); /* Line 6. */
}

__attribute__((noinline)) int measure(const char* word, int limit) {
  int length = 0;
  while (word[length] != '\0') length += word[length] == '\\' && word[length + 1] ? 2 : 1;
  if (length > limit) announce(word); /* Line 12. */
  return length < 7 ? length * limit : limit - 3;
}

int main(int argc, char** argv) { return measure(argv[0], argc) + measure(getenv("A"), 2); }
