/* A custom mutator of AFL++ for sealed.c. sealer.py does the same. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  unsigned calls;
  uint8_t* whole;
  char sealed[8192];
} State;

State* afl_custom_init(void* fuzzer, unsigned seed) { return calloc(1, sizeof(State)); }

void afl_custom_deinit(State* state) {
  fprintf(stderr, "the sealer has ended\n");
  free(state);
}

/* It works in place, as many do. */
size_t afl_custom_fuzz(State* state, uint8_t* input, size_t size, uint8_t** out, uint8_t* other,
                       size_t other_size, size_t max_size) {
  memcpy(input, ++state->calls == 50 ? "omega" : "gamma", 5);
  *out = input;
  return size < 5 ? 5 : size;
}

size_t afl_custom_post_process(State* state, uint8_t* input, size_t size, uint8_t** out) {
  if (size > 4000) return 0;
  uint32_t hash = 7;
  for (size_t i = 0; i < size; ++i) hash = hash * 31 + input[i];
  memcpy(state->sealed, input, size);
  sprintf(state->sealed + size, "%08x", hash);
  *out = (uint8_t*)state->sealed;
  return size + 8;
}

int32_t afl_custom_init_trim(State* state, uint8_t* input, size_t size) {
  state->whole = input;
  return size > 40;
}

size_t afl_custom_trim(State* state, uint8_t** out) {
  *out = state->whole;
  return 40;
}

int32_t afl_custom_post_trim(State* state, int success) { return 1; }
