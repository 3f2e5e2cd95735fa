/* Bugs after which the program goes on. The first argument chooses one, and the input is bytes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

static unsigned char input[8];

/* It exits with 7 wherever it is entered, and each place has a branch of its own. */
__asm__(
    ".text; .type landing, @function; landing: .cfi_startproc; nop;"
    ".rept 128; jz .+2; .endr; mov $231, %eax; mov $7, %edi; syscall;"
    ".cfi_endproc; .size landing, .-landing");
extern const char landing[] __attribute__((visibility("hidden")));

APART void returns_to(const char* address) {
  const char* volatile* frame = __builtin_frame_address(0);
  frame[1] = address;
}

static const char* place(void) { return landing + 1 + (input[1] & 0xfe); }

APART void overflows(char* block) {
  for (volatile int at = 0; at < 16 + input[1]; ++at) block[at] = 'A';
}

/* The allocator meets the damage in one of two calls, or the program has a second bug. */
static void corrupts(void) {
  char *first = malloc(16), *second = malloc(16), *third = malloc(16);
  overflows(first);
  if (input[0] == 'f') free(second), puts("freed");
  if (input[0] == 'r') printf("%p\n", realloc(second, 4000));
  if (input[0] == 'o') third[16] = 0, free(second), puts("freed");
  if (input[0] == 'a') abort();
  if (input[0] == 'd') free(third), puts("freed"), free(third), puts("twice");
}

int main(int argc, char** argv) {
  if (fread(input, 1, sizeof input, stdin) < 2) return 0;
  if (strcmp(argv[1], "heap") == 0) corrupts();
  if (strcmp(argv[1], "smashed") == 0 && input[0] >= 128)
    returns_to(input[0] & 15 ? NULL : place());
  if (strcmp(argv[1], "deliberate") == 0 && input[0] >= 128) returns_to(place());
  return 0;
}
