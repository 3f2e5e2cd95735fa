/* Has 64 bugs that are easy to reach. Before each, it creates a file of that number in the folder
   that its second argument names, so a test knows which ones any run has hit. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>

#define BUG(n)                                         \
  case n:                                              \
    snprintf(path, sizeof path, "%s/%d", argv[2], n);  \
    creat(path, 0666);                                 \
    *(volatile unsigned*)(uintptr_t)(4 * (n)) = n + 1; \
    break;
#define FOUR(n) BUG(n) BUG(n + 1) BUG(n + 2) BUG(n + 3)
#define SIXTEEN(n) FOUR(n) FOUR(n + 4) FOUR(n + 8) FOUR(n + 12)

int main(int argc, char** argv) {
  uint8_t input[2] = {0};
  char path[4096];
  FILE* file = argc > 2 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL || fread(input, 1, sizeof input, file) == 0 || input[1] % 8 != 5) return 1;
  switch (input[0] % 64) { SIXTEEN(0) SIXTEEN(16) SIXTEEN(32) SIXTEEN(48) }
  return 0;
}
