// The limit: calls a driver on inputs that are already in memory, with nothing between the calls.
// Usage: loop ROUNDS FILE...
#include <err.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver.h"

struct input {
  uint8_t* data;
  size_t size;
};

static struct input read_input(const char* path) {
  struct stat status;
  const int file = open(path, O_RDONLY);
  if (file < 0 || fstat(file, &status) != 0) err(2, "%s", path);
  const struct input input = {malloc(status.st_size), status.st_size};
  if (read(file, input.data, input.size) != status.st_size) err(2, "%s", path);
  close(file);
  return input;
}

int main(int argc, char** argv) {
  if (argc < 3) errx(2, "usage: loop ROUNDS FILE...");

  // The heap keeps its pages, so the loop pays for no system calls or page faults.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_MMAP_MAX, 0);

  const int count = argc - 2;
  struct input* inputs = calloc(count, sizeof *inputs);
  for (int i = 0; i < count; ++i) inputs[i] = read_input(argv[2 + i]);
  for (long rounds = atol(argv[1]); rounds > 0; --rounds) {
    for (int i = 0; i < count; ++i) LLVMFuzzerTestOneInput(inputs[i].data, inputs[i].size);
  }
  return 0;
}
