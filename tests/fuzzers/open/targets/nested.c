/* Aborts on balanced brackets that are nested 12 deep. It tells others apart only by their number.
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  FILE* file = argc > 1 ? fopen(argv[1], "rb") : stdin;
  int depth = 0;
  int deepest = 0;
  for (int each; (each = getc(file)) != EOF;) {
    if (each == '(' && ++depth > deepest) deepest = depth;
    if (each == ')' && --depth < 0) return 1;
    if (each != '(' && each != ')' && each != 'x' && each != '+') return 1;
  }
  if (depth == 0 && deepest >= 12) abort();
  return depth != 0;
}
