/* Known comparisons, of the eight bytes that the input starts with. */
#include <stdint.h>

#include "../programs/script.h"

#define FIELD(type) (*(volatile type*)wanted)
#define BRANCH_ON(condition) \
  if (condition) puts(#condition)

static volatile int32_t equal = 0x7a7b, below = 0x7a7c, less = -0x7a7d;
static volatile int64_t wide = 0x7a7e00000000;
static volatile float real = 0.5f;

/* Logging a call reads what its arguments point to, and that must not raise SIGBUS. */
static void pass_pointers_past_end(const char* path) {
  const char* file = mmap(NULL, 2 * 4096, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
  int (*volatile compare)(const void*, const void*, size_t) = memcmp;
  compare(file + 4096, file + 4100, 0);
}

int main(int argc, char** argv) {
  read_wish(argv[1]);
  BRANCH_ON(FIELD(int32_t) == equal);
  BRANCH_ON(FIELD(uint32_t) < (uint32_t)below);
  BRANCH_ON(FIELD(int32_t) == 0xf3); /* Small enough to be part of any CPU's instruction. */
  BRANCH_ON(FIELD(int32_t) < less);
  BRANCH_ON(FIELD(int64_t) < wide);
  BRANCH_ON(FIELD(float) < real);
  pass_pointers_past_end(argv[1]);
  return strcasecmp(wanted, "a keyword to find") == 0;
}
