/* A library's way to give up. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((noipa)) void library_fatal(const char* why) {
  fputs(why, stderr);
  if (getenv("GIVE_UP_QUIETLY") != NULL) exit(1);
  abort();
}
