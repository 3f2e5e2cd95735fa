/* Reads a word, perhaps some padding, and a seal: the 32-bit hash of all that, in hexadecimal. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char** argv) {
  static char input[4096];
  FILE* file = argc > 1 ? fopen(argv[1], "rb") : stdin;
  const size_t size = fread(input, 1, sizeof input - 1, file);
  if (size < 8) return 1;
  uint32_t hash = 7;
  for (size_t i = 0; i < size - 8; ++i) hash = hash * 31 + (unsigned char)input[i];
  if (strtoul(input + size - 8, NULL, 16) != hash) return 1;
  if (strncmp(input, "alpha", 5) == 0) return 0;
  if (strncmp(input, "omega", 5) == 0) abort();
  return 3;
}
