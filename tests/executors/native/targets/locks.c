// A harness that aborts behind one comparison of each kind, none of which random changes would
// pass.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;

__attribute__((noinline)) static int64_t line(int32_t x) { return 37 * (int64_t)x + 1009; }

__attribute__((noinline)) static int is_wanted(uint32_t tag) {
  switch (tag) {
    case 0x1badb002:
      return sink;
    case 0x5ca1ab1e:
      return sink + 1;
    case 0x7e57ab1e:
      return sink * 2;
    default:
      return 0;
  }
}

// More cases than are logged at once.
#define CASE(n)           \
  case 0x01234567u * (n): \
    sink = sink * (n);    \
    return sink == (n);
#define CASES(n) CASE(n) CASE(n + 1) CASE(n + 2) CASE(n + 3) CASE(n + 4) CASE(n + 5)

__attribute__((noinline)) static int is_last(uint32_t kind) {
  switch (kind) {
  CASES(1) CASES(7) CASES(13) CASES(19) CASES(25) case 0x7fedcba9:
    return sink + 1;
    default : return 0;
  }
}

__attribute__((noinline)) static int is_above(uint32_t x) { return x > 0x30405060 ? sink + 1 : 0; }
__attribute__((noinline)) static int is_below(uint32_t x) { return x < 0x30405063 ? sink + 1 : 0; }

#ifdef __cplusplus
extern "C"
#endif
    int
    LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  struct {
    uint64_t magic;
    int32_t x;
    uint32_t tag;
    uint32_t bounded;
    uint32_t kind;
    char bytes[12];
    char name[16];
  } input;
  if (size < sizeof input) return 0;
  memcpy(&input, data, sizeof input);
  input.name[sizeof input.name - 1] = 0;
  if (input.magic != 0x8d41f2b637ac59e4) return 0;
  if (line(input.x) != -3375677970) return 0;
  if (!is_wanted(input.tag) || !is_above(input.bounded) || !is_below(input.bounded)) return 0;
  if (!is_last(input.kind)) return 0;
  if (memcmp(input.bytes, "\x89HDF\r\n\x1a\n\x01\xfe\x02", 11) != 0) return 0;
  if (strcmp(input.name, "open sesame") == 0) abort();
  return 0;
}
