// Aborts after a test in floating point, which havoc passes at once and the tracer does not follow,
// and then two magic words, which only a solver finds.
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static volatile uint32_t words[16];

int main(int argc, char** argv) {
  if (read(open(argv[1], O_RDONLY), (void*)words, sizeof words) < 12) return 1;
  double sum = 0;
  for (int index = 0; index < 16; ++index) sum += words[index];
  if (sum < 1) return 0;
  if (words[0] != 0x5ca1ab1e) return 0;
  if (words[1] == 0x0ddba115) abort();
  return 0;
}
