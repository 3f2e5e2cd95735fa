/* One check that no fuzzer can pass, of a hash of bytes 8 to 23, in the shape that SHAPE names.
 * Other branches are stuck too, with more code behind them, but no input could change those. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))
#define TIMES_8(statement) \
  statement statement statement statement statement statement statement statement

enum { inlined, helper, digest, digest_helper, byte_loop, constant_time, crash_only };

static const uint8_t wanted[8] = {0x9d, 0x41, 0xe3, 0x7a, 0x15, 0xc8, 0x6f, 0xb2};
static volatile int sink;
static volatile size_t digest_size = sizeof wanted;

static inline __attribute__((always_inline)) uint64_t hash(const uint8_t* bytes) {
  uint64_t state = 0xcbf29ce484222325;
  for (int round = 0; round < 64; ++round) {
    state = (state ^ bytes[round % 16]) * 0x9e3779b97f4a7c15;
    state ^= state >> 29;
  }
  return state;
}

static inline __attribute__((always_inline)) int passes(const uint8_t* bytes) {
  const uint64_t value = hash(bytes);
  const uint8_t* got = (const uint8_t*)&value;
  if (SHAPE == digest || SHAPE == digest_helper) return memcmp(got, wanted, digest_size) == 0;
  if (SHAPE == byte_loop) {
    for (size_t index = 0; index < digest_size; ++index) {
      if (got[index] != wanted[index]) return 0;
    }
    return 1;
  }
  if (SHAPE == constant_time) {
    uint8_t differences = 0;
    for (size_t index = 0; index < digest_size; ++index) differences |= got[index] ^ wanted[index];
    return differences == 0;
  }
  return value == 0xb26fc8157ae3419d;
}

APART int is_licensed(const uint8_t* bytes) { return passes(bytes); }
APART void unlock(void) { TIMES_8(sink += puts("unlocked");) }
APART void out_of_memory(void) { TIMES_8(TIMES_8(sink += puts("out of memory");)) }
APART void debug(void) { TIMES_8(TIMES_8(sink += puts("debugging");)) }

int main(int argc, char** argv) {
  uint8_t input[64];
  FILE* file = argc > 1 ? fopen(argv[1], "rb") : stdin;
  if (file == NULL || fread(input, 1, sizeof input, file) < 32) return 1;
  if (getenv("HASHED_DEBUG") != NULL) debug();
  void* volatile spacer = malloc(16 * input[4] + 1);
  void* volatile buffer = malloc(input[5] + 1);
  if (spacer == NULL || buffer == NULL) out_of_memory();
  if (input[0] == 'x') return 2;

  if (SHAPE == helper || SHAPE == digest_helper ? is_licensed(input + 8) : passes(input + 8)) {
    if (SHAPE == crash_only) abort();
    unlock();
  }
  return 0;
}
