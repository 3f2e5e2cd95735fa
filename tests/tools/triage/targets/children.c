/* The first byte of the input says how a child ends. With the argument "before" or "after",
 * another child dies on every run, before or after the input is read. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static volatile int count;

APART static void faults(void) { *(volatile int*)0 = 1; }
APART static void aborts(void) { abort(); }
APART static void spins(void) {
  for (;;) ++count;
}
APART static void blocks(void) { pause(), ++count; }
static void leave(int signal) { _exit(signal); }

static void probe(void) {
  if (fork() == 0) __builtin_trap();
  wait(NULL);
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "before") == 0) probe();
  if (argc > 1 && strcmp(argv[1], "pipe") == 0) pipe((int[2]){0});
  const int way = getchar();
  if (argc > 1 && strcmp(argv[1], "after") == 0) probe();
  if (way == 'S') spins();
  if (way == 'B') blocks();
  for (int line = 0; way == 'W' && line < 2000; ++line) fprintf(stderr, "line %d\n", line);

  int ends[2];
  if (way == 'o') pipe(ends);

  const pid_t child = fork();
  if (child == 0) {
    if (way == 'g' && fork() != 0) _exit(wait(NULL) < 0);
    if (way == 'c') signal(SIGSEGV, leave);
    if (strchr("fgchm", way) != NULL) faults();
    if (way == 'a') aborts();
    if (way == 'o' && close(ends[1]) == 0 && read(ends[0], ends, 1) == 0) aborts();
    if (way == 'p') raise(SIGPIPE);
    if (way == 'k' || way == 'l') pause();
    if (way == 'W') fputs("the child's", stderr);
    _exit(way == 'x' ? 42 : 0);
  }
  if (way == 'k') kill(child, SIGABRT);
  if (way != 'l') wait(NULL);
  if (way == 'h') spins();
  if (way == 'm') count = *(volatile char*)memset(malloc(1100 << 20), 1, 1100 << 20);
  return 0;
}
