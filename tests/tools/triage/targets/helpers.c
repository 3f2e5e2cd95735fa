/* Bugs that end in helpers of the program's. The first byte of the input picks the way to end, and
 * the second one of three bugs that take it. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa))
#define FATAL __attribute__((noipa, noreturn))

void library_fatal(const char* why);

static volatile int count;

FATAL static void fatal(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  abort();
}

FATAL static void flush_and_abort(void) { fflush(NULL), abort(); }
FATAL static void report(const char* why) { fputs(why, stderr), flush_and_abort(); }
FATAL static void assertion_failed(const char* why) { ++count, report(why); }
FATAL static void trap(const char* why) { fputs(why, stderr), __builtin_trap(); }
FATAL static void quit(const char* why) { fputs(why, stderr), exit(42); }

/* The compiler is not told that these never return. */
APART static void undeclared(const char* why) { fatal("%s", why); }
APART static void handler(const char* why) { fputs(why, stderr), abort(); }
static void (*volatile on_error)(const char*) = handler;

APART static void check(int holds) {
  if (!holds) abort();
  ++count;
}

FATAL static void called_once(void) { ++count, abort(); }

#define BUG(name)                            \
  APART static void name(int way) {          \
    if (way == 'f') fatal(#name);            \
    if (way == 'a') assertion_failed(#name); \
    if (way == 't') trap(#name);             \
    if (way == 'q') quit(#name);             \
    if (way == 'u') undeclared(#name);       \
    if (way == 'l') library_fatal(#name);    \
    if (way == 'p') on_error(#name);         \
    check(way != 'c');                       \
    ++count;                                 \
  }
BUG(first)
BUG(second)
BUG(third)

int main(void) {
  const int way = getchar();
  const int bug = getchar();
  if (way == 'o') called_once();
  if (way == 'r') return 42;
  if (bug == '1') first(way);
  if (bug == '2') second(way);
  if (bug == '3') third(way);
  return count > 100;
}
