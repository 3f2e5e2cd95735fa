// Exits with a hash of every condition, after each way of setting ARM's flags from the input.
#include <unistd.h>

// clang-format off
#define CONDITIONS(EACH, setter) \
  EACH(setter, eq) EACH(setter, ne) EACH(setter, cs) EACH(setter, cc) EACH(setter, mi) \
  EACH(setter, vs) EACH(setter, hi) EACH(setter, ls) EACH(setter, ge) EACH(setter, lt) \
  EACH(setter, gt) EACH(setter, le)

#ifdef __aarch64__
#define SETTERS(EACH) \
  CONDITIONS(EACH, "cmp %w1, %w2") CONDITIONS(EACH, "subs %1, %1, %2") \
  CONDITIONS(EACH, "cmp %1, %2; ccmp %3, %4, 6, lt") CONDITIONS(EACH, "cmp %1, %2; tst %3, %4") \
  CONDITIONS(EACH, "cmp %1, %2; ccmn %3, %4, 9, hi") CONDITIONS(EACH, "cmp %1, %2; sbcs %3, %3, %4")
#define SYNTAX
#define SET(condition) "cset %0, " #condition
#else
#define SETTERS(EACH) \
  CONDITIONS(EACH, "subs %1, %1, %2") CONDITIONS(EACH, "rsbs %1, %1, %2") \
  CONDITIONS(EACH, "cmp %1, %2; sbcs %3, %4") CONDITIONS(EACH, "cmp %1, %2; lsls %3, %4") \
  CONDITIONS(EACH, "cmp %1, %2; it lt; cmplt %3, %4") CONDITIONS(EACH, "cmp %1, %2; tst %3, %4") \
  CONDITIONS(EACH, "cmp %1, %2; it lt; sbcslt %3, %4")
#define SYNTAX ".syntax unified;"
#define SET(condition) "mov %0, #0; it " #condition "; mov" #condition " %0, #1"
#endif

#define MIX(setter, condition) { \
  long holds, a = words[0], b = words[1], c = words[2], d = words[3]; \
  __asm__(SYNTAX setter ";" SET(condition) : "=r"(holds), "+r"(a), "+r"(b), "+r"(c), "+r"(d) : : "cc"); \
  hash = 3 * hash + holds; \
}
// clang-format on

int main(void) {
  long words[4] = {0};
  unsigned hash = 0;
  read(0, words, sizeof words);
  SETTERS(MIX)
  return hash % 251;
}
