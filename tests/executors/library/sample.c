// A library with bugs, for --call.
#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int sample_variable = 1;
static char* volatile nowhere;

int old_age(void) { return 1; }
int new_age(void) { return 2; }
__asm__(".symver old_age, sample_age@OLD\n.symver new_age, sample_age@@NEW");

void sample_parse(const char* data, size_t size) {
  uint32_t magic;
  if (size < sizeof magic) return;
  memcpy(&magic, data, sizeof magic);
  if (le32toh(magic) == 0x21475542) *nowhere = 1;  // "BUG!"
}

// Only a solver finds this.
void sample_solve(const char* data, size_t size) {
  uint32_t number;
  if (size < sizeof number) return;
  memcpy(&number, data, sizeof number);
  if ((number ^ number >> 15) * 0x2c1b3c6d == 0x12345678) abort();
}

void sample_read_file(const char* path) {
  char start[4];
  FILE* file = fopen(path, "rb");
  sample_parse(start, fread(start, 1, sizeof start, file));
  fclose(file);
  remove(path);
}

// Most inputs give no handle.
int* sample_open(const char* data, size_t size) {
  return size > 0 && data[0] == 'O' ? calloc(1, sizeof(int)) : NULL;
}
int sample_use(int* handle) { return ++*handle; }

int sample_misuse_heap(const char* data, size_t size) {
  if (size == 0) return 0;
  if (data[0] == '>') return data[size];
  if (data[0] == '<') return data[-1];
  if (data[0] != 'F') return data[size - 1];
  char* volatile block = malloc(24);
  free(block);
  return block[0];
}

// It ends by jumping into the C library, so no frame of this library is on the stack.
void sample_copy(const char* string) {
  if (string[0] == 'C') strcpy(nowhere, string);
}

// Whether the stack is aligned as the CPU's ABI says.
int sample_is_aligned(void) {
  _Alignas(max_align_t) char local = 0;
  char* volatile address = &local;
  return (uintptr_t)address % _Alignof(max_align_t) == 0;
}
