// Fails in one way natively and in another under the emulator, as the first byte of its standard
// input says. It knows the emulator by its process id, which no real process has.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

volatile int* volatile nowhere;
volatile long sink;
void* volatile kept;

// A negative number of rounds is endless.
__attribute__((noinline)) static void spin(long rounds) {
  for (sink = 0; sink != rounds; ++sink) continue;
}

static void give_up(int signal) { _exit(signal); }

int main(void) {
  char order = 0;
  if (read(0, &order, 1) < 1) return 0;
  const int native = getpid() <= 1 << 22;
  if (order == 'h' || order == 'c' || order == 'l') {
    spin(order == 'l' ? 20000000 : order == 'c' && native ? 0 : -1);
    *nowhere = 1;
  }
  if (order == 'o') {
    signal(SIGABRT, give_up);
    sink = ((volatile char*)(kept = malloc(8)))[8];
  }
  if (order == 's' && native) sleep(600);
  if (order == 'k' && native && fork() == 0) *nowhere = 1;
  while (order == 'm' && native) kept = memset(malloc(1 << 20), 1, 1 << 20);
  wait(NULL);
  return 0;
}
