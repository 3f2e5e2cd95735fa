/* The program that `./dev demo` fuzzes: a reader of tagged records, with one bug. */
#include <stdio.h>

static const char* const colours[] = {"red", "green", "blue", NULL};

int main(int argc, char** argv) {
  FILE* file = argc > 1 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL || getc(file) != 'B' || getc(file) != 'R' || getc(file) != 'D') return 1;

  for (int tag = getc(file); tag != EOF; tag = getc(file)) {
    const int value = getc(file);
    if (tag == 'n') {
      printf("number %d\n", value);
    } else if (tag == 'c' && value >= 0 && value <= 3) { /* One too many. */
      printf("colour %c\n", colours[value][0]);
    } else {
      return 1;
    }
  }
  return 0;
}
