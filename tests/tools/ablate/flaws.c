/* flaws [FILE] <IN: removes the file, and has three bugs, which it names. One does not crash. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  volatile char* block = malloc(8);
  const int first = getchar();
  if (argc > 1) {
    remove(argv[1]);
  }
  if (first == 'a') {
    puts("reached flaw 1");
    fflush(stdout);
    abort();
  }
  if (first == 'b') {
    fputs("reached flaw 22\n", stderr);
    *(volatile int*)0 = 1;
  }
  if (first == 'c') {
    puts("reached flaw 333");
    block[8] = 1;
  }
  free((void*)block);
  return 0;
}
