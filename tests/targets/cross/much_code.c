/* On request, runs more code than a cache of 1 MiB can hold. */
#include "../programs/script.h"

#ifdef __i386__
#define JUMP "jmp"
#else
#define JUMP "b"
#endif

static int runs;

__attribute__((noinline)) static void run_much_code(void) {
  __asm__ volatile(".rept 8000\n" JUMP " 1f\n1:\n.endr");
}

int main(int argc, char** argv) {
  read_wish(argv[1]);
  if (asked("much")) run_much_code();
  char* volatile copy = strdup(wanted);
  return ++runs + (int)strlen(copy);
}
