/* A library, with STEP set to tell one build from another; or without it, a program that uses it.
   Together they crash on an input that starts with '!'. */
#include <stdio.h>

#ifdef STEP
int parse(int first) {
  if (first == '!') *(volatile int*)0 = 1;
  return first == 'q' ? STEP : 0;
}
#else
int parse(int first);

int main(int argc, char** argv) { return parse(fgetc(fopen(argv[argc - 1], "rb"))); }
#endif
