/* A reader of records with two heap errors, neither of which crashes it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

static char* name;

/* A name of 16 bytes leaves no room for its terminator. */
APART static void set_name(const unsigned char* text, unsigned length) {
  if (length > 16) return;
  name = malloc(16);
  memcpy(name, text, length);
  name[length] = 0;
}

APART static void drop_name(void) { free(name); }
APART static int first_letter(void) { return name != NULL ? name[0] : 0; }

int main(void) {
  unsigned char input[64] = {0};
  int dropped = 0;
  fread(input, 1, 32, stdin);
  if (memcmp(input, "REC1", 4) != 0) return 1;
  set_name(input + 8, input[4]);
  if (input[5] == 'D') drop_name(), dropped = 1;
  return input[6] == 'F' ? first_letter() : dropped;
}
