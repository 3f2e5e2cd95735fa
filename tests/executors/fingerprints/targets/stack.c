// A recursion without end and a smashed stack. -DNEW moves them, and adds another smash.
#include <stdio.h>
#include <string.h>

volatile int sink;
char filler[64];

#ifdef NEW
__attribute__((noinline)) void smashes_too(int choice) {
  char buffer[16];
  if (choice != 'S') return;
  memcpy(buffer, filler, sink + 60);
  sink = buffer[3];
}
#endif

__attribute__((noinline)) int recurs(int choice) {
  volatile char frame[200] = {0};
  return sink + choice == 'r' ? recurs(choice) + frame[0] : 0;
}

__attribute__((noinline)) void smashes(int choice) {
  char buffer[8];
  if (choice != 's') return;
  memcpy(buffer, filler, sink + 48);
  sink = buffer[2];
}

int main(void) {
  const int choice = getchar();
#ifdef NEW
  smashes_too(choice);
#endif
  smashes(choice);
  return recurs(choice);
}
