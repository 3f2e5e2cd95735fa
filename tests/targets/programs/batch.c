/* For batches that are cut short. The second argument is a file that marks how far one has got. */
#include "script.h"

int main(int argc, char** argv) {
  read_wish(argv[1]);
  fprintf(stderr, "asked for %s\n", asked("abort") ? "abort" : "something else");
  if (asked("abort")) abort();
  if (asked("nap")) sleep(1);
  if (asked("mark-and-block") && open(argv[2], O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0) {
    fgetc(fopen("/dev/ptmx", "r")); /* Waiting for a terminal takes real time. */
  }
  return 42;
}
