/* Errors that only a sanitizer sees. The first byte of the input picks one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

static char* volatile block;
static volatile int number = 0x7fffffff;
static volatile size_t size = 40;

APART static void overflows(void) { block[4] = 1, ++size; }
APART static void overflows_too(void) { block[5] = 2, ++size; }
APART static void fills(void) { memset(block, 0, size), ++size; }
APART static void fills_too(void) { memset(block, 1, size), ++size; }
APART static void frees_twice(void) { free(block), free(block), ++size; }
APART static void adds(void) { number += 2, ++size; }
APART static void shifts(void) { number = 1 << size, ++size; }
APART static void aborts(void) { abort(); }
APART static void forges(void) {
  fprintf(stderr, "#0 %p\n", __builtin_return_address(0) - 1);
  abort();
}

int main(void) {
  char input[200] = {0};
  fread(input, 1, sizeof input - 1, stdin);
  fputs(input, stderr);
  block = malloc(4);
  if (*input == 'o') overflows();
  if (*input == 'O') overflows_too();
  if (*input == 'm') fills();
  if (*input == 'M') fills_too();
  if (*input == 'f') frees_twice();
  if (*input == 'a') adds();
  if (*input == 's') shifts();
  if (*input == 'A') aborts();
  if (*input == 'F') forges();
  while (*input == 'S') ++size;
  if (*input == 'h') block = malloc(size << 50);
  block = NULL; /* A leak is no finding. */
  return *input == 'e' ? 101 : 0;
}
