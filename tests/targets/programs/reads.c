/* Reaches its input, the file argv[1] or else standard input, in every way, and checks that they
 * agree. If the input starts with 'k', the kernel has to take over half-way. Exits with its size.
 */
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "script.h"

static char all[256];
static long size;

static void expect_at(int fd, long position) {
  char byte;
  EXPECT(lseek(fd, 0, SEEK_CUR) == position && read(fd, &byte, 1) == 1 && byte == all[position]);
}

static void expect_input_at(const char* path) {
  struct stat status;
  EXPECT(stat(path, &status) == 0 && status.st_size == size && access(path, R_OK) == 0);
  expect_at(open(path, O_RDONLY), 0);
}

int main(int argc, char** argv) {
  const int fd = argc > 1 ? open(argv[1], O_RDONLY) : 0;
  char first[2], second[3], path[4096];
  struct iovec parts[] = {{first, sizeof first}, {second, sizeof second}};
  struct stat status;
  struct statx extended;

  size = pread(fd, all, sizeof all, 0);
  EXPECT(fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == size);
  EXPECT(statx(fd, "", AT_EMPTY_PATH, STATX_SIZE, &extended) == 0 && extended.stx_size == size);
  EXPECT(readv(fd, parts, 2) == 5 && !memcmp(first, all, 2) && !memcmp(second, all + 2, 3));
  EXPECT(preadv(fd, parts, 2, size - 3) == 3 && second[0] == all[size - 1]);
  EXPECT(lseek(fd, -9999, SEEK_END) < 0 && errno == EINVAL && write(fd, "x", 1) < 0 && !isatty(fd));
  EXPECT(read(fd, (void*)8, 1) < 0 && errno == EFAULT);
  const int copy = dup(fd);
  expect_at(copy, 5);
  const int again = argc > 1 ? open(argv[1], O_RDONLY | O_CLOEXEC) : -1;
  if (again >= 0) expect_at(again, 0);
  EXPECT(!(fcntl(fd, F_GETFL) & O_NONBLOCK) && fcntl(copy, F_SETFL, O_NONBLOCK) == 0);

  if (all[0] == 'k') {
    EXPECT(memcmp(mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0), all, size) == 0);
    EXPECT(sendfile(1, copy, &(off_t){0}, 999) == size);
    sprintf(path, "/proc/self/fd/%d", copy);
    expect_input_at(path);
  }
  EXPECT(fcntl(fd, F_GETFL) & O_NONBLOCK);
  expect_at(fd, 6);
  expect_at(copy, 7);
  EXPECT(lseek(fd, 50, SEEK_END) == size + 50 && read(copy, first, 1) == 0);
  if (again >= 0) {
    expect_at(again, 1);
    EXPECT(fcntl(again, F_GETFD) == FD_CLOEXEC && fcntl(copy, F_GETFD) == 0);
    sprintf(path, "/usr/..%s", argv[1]);
    expect_input_at(path);
  }
  return (int)size;
}
