/* Functions and variables for probes to read and change. It prints what it ends up with. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

struct Packet {
  uint16_t kind;
  int32_t length;
  const char* name;
};

int32_t level = 3;
struct Packet packet = {0x1234, 77, "first"};

__attribute__((noipa)) int weigh(const struct Packet* given, int factor) {
  return given->length * factor + level;
}

__attribute__((noipa)) int depth_of(int left) { return left == 0 ? 0 : 1 + depth_of(left - 1); }

int main(int argc, char** argv) {
  char digit = '0';
  if (argc < 2 || read(open(argv[1], O_RDONLY), &digit, 1) < 0) return 2;
  level += digit - '0';
  const int weight = weigh(&packet, 2);
  printf("%d %d %d\n", weight, depth_of(2), access("/", F_OK));
  fputs(argv[1], stderr);
  return 0;
}
