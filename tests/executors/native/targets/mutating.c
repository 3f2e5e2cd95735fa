// A harness whose inputs end in a hash that no comparison gives away. Its own mutator and crossover
// write that. It aborts on "!" from the former, or with CROSS in the environment on "+" from the
// latter.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

static uint32_t hash_of(const uint8_t* data, size_t size) {
  uint32_t hash = 1;
  for (size_t i = 0; i < size; ++i) hash = (hash ^ hash >> 13 ^ data[i]) * 0x01000193;
  return hash;
}

static size_t seal(uint8_t* data, size_t size) {
  const uint32_t hash = hash_of(data, size);
  memcpy(data + size, &hash, 4);
  return size + 4;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  size = LLVMFuzzerMutate(data, size > 8 ? 8 : size, 8);
  if (size > 0 && data[0] == '+') data[0] = '-';
  return seal(data, size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size, const uint8_t* second,
                                 size_t second_size, uint8_t* out, size_t max_size, unsigned seed) {
  out[0] = '+';
  return seal(out, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 5) return 0;
  uint32_t stored;
  memcpy(&stored, data + size - 4, 4);
  const uint32_t difference = stored ^ hash_of(data, size - 4);
  if (hash_of((const uint8_t*)&difference, 4) != hash_of((const uint8_t[4]){0}, 4)) return 0;
  if (data[0] == (getenv("CROSS") ? '+' : '!')) abort();
  return 0;
}
