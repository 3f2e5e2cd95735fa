/* Differences that edges do not show. The first byte chooses the kind. */
#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

static unsigned char input[8];
static volatile int sink;

static void choose(int digit) {
  if (digit == '1') sink = sink * 3;
}
static void first_caller(void) { choose(input[1]); }
static void second_caller(void) { choose(input[2]); }

int main(int argc, char** argv) {
  if (argc < 2 || read(open(argv[1], O_RDONLY), input, sizeof input) < 0) return 2;
  if (input[0] == 'c') first_caller(), second_caller();
  if (input[0] == 'n') {
    for (int i = 1; i < 3; ++i) choose(input[i]);
  }
  if (input[0] == 'v' && (uint32_t)(input[1] << 8 | input[2]) * 0x10001U == 0x7a7a7a7a) sink = 1;
  return 0;
}
