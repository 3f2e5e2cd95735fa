/* Reads its input, and never ends. */
#include <stdio.h>

int main(void) {
  volatile int first = getchar();
  for (;;) ++first;
}
