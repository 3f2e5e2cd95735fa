/* fickle IN COUNTER: counts its runs in a file that outlasts them. Its path depends on the count,
 * and the first time that it sees an input which starts with 'X' it crashes. */
#include "script.h"

static volatile int sink;

int main(int argc, char** argv) {
  struct {
    unsigned runs, crashed;
  } memory = {0};
  read_wish(argv[1]);
  const int counter = open(argv[2], O_RDWR);
  pread(counter, &memory, sizeof memory, 0);
  const int crashes = wanted[0] == 'X' && !memory.crashed++;
  if (++memory.runs % 2 == 0) sink = 1;
  pwrite(counter, &memory, sizeof memory, 0);
  if (crashes) abort();
  return 0;
}
