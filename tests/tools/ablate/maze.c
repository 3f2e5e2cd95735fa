/* maze IN: has many branches, some of which depend on the input's path, and aborts on one word. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TURN(n) \
  if (data[(n) % 32] == (unsigned char)((n) * 37 + 11)) sink += (n);
#define FOUR(n) TURN(n) TURN(n + 1) TURN(n + 2) TURN(n + 3)
#define SIXTEEN(n) FOUR(n) FOUR(n + 4) FOUR(n + 8) FOUR(n + 12)

static volatile int sink;

int main(int argc, char** argv) {
  unsigned char data[32] = {0};
  fread(data, 1, sizeof data, fopen(argv[1], "rb"));
  if (*(unsigned*)data == 0x21475542) abort(); /* "BUG!" */

  unsigned char hash = 0;
  for (const char* at = argv[1]; *at; ++at) hash = hash * 31 + *at;
  if (getenv("MAZE_SEES_PATH")) {
    for (int at = 0; at < 32; ++at) data[at] ^= hash;
  }
  SIXTEEN(0)
  SIXTEEN(16) SIXTEEN(32) SIXTEEN(48) SIXTEEN(64) SIXTEEN(80) SIXTEEN(96) SIXTEEN(112) return 0;
}
