/* Crashes on one magic number, and hangs on another. */
#include <stdint.h>
#include <stdio.h>

int main(int argc, char** argv) {
  uint32_t word = 0;
  fread(&word, sizeof word, 1, fopen(argv[1], "rb"));
  if (word == 0x5ca1ab1e) *(volatile int*)(intptr_t)argc = 1;
  if (word == 0x706f6f6c) {
    for (;;) {
    }
  }
  return 0;
}
