// Makes a harness a program for AFL++. It reads the file that it is given, or standard input. With
// PERSISTENT it loops, and with SHARED it also starts late and takes its input from memory.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int* argc, char*** argv);

#ifdef SHARED
__AFL_FUZZ_INIT()
#endif

static void test_file(const char* path) {
  static uint8_t data[1 << 20];
  const int fd = path ? open(path, O_RDONLY) : STDIN_FILENO;
  const ssize_t size = read(fd, data, sizeof data);
  if (path) close(fd);
  if (path && getenv("REMOVE")) unlink(path);
  if (size >= 0) LLVMFuzzerTestOneInput(data, (size_t)size);
}

int main(int argc, char** argv) {
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
#if defined SHARED
  __AFL_INIT();
  const uint8_t* data = __AFL_FUZZ_TESTCASE_BUF;
  while (__AFL_LOOP(10000)) LLVMFuzzerTestOneInput(data, __AFL_FUZZ_TESTCASE_LEN);
#elif defined PERSISTENT
  while (__AFL_LOOP(3)) test_file(argv[1]);
#else
  test_file(argv[1]);
#endif
  return 0;
}
