/* A library to load late, or to preload. */
#include <stdio.h>
#include <unistd.h>

extern char* program_invocation_short_name;

__attribute__((constructor)) static void announce(void) {
  dprintf(1, "loaded into %s\n", program_invocation_short_name);
}

int count_vowels(const char* text) {
  volatile int count = 0;
  for (; *text != 0; ++text) {
    if (*text == 'i' || *text == 'o' || *text == 'u') ++count;
  }
  return count;
}
