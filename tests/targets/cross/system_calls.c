/* The calls whose numbers, flags or structures differ from CPU to CPU. The input is 8 bytes. */
#include <dirent.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

#include "../programs/script.h"

#ifndef SYS_clock_gettime32
#define SYS_clock_gettime32 SYS_clock_gettime
#endif

enum { new_year = 1767225600 };

#ifdef __mips__
enum { mode_in_stat64 = 6 };
#else
enum { mode_in_stat64 = 4 };
#endif

static void check_input(int fd) {
  char byte;
  struct stat status;
  EXPECT(fstat(fd, &status) == 0 && status.st_size == 8 && status.st_mtime == new_year);
  EXPECT(pread(fd, &byte, 1, 3) == 1 && byte == wanted[3]);
  EXPECT(lseek(fd, -2, SEEK_END) == 6 && lseek(fd, -1, SEEK_CUR) == 5);
  EXPECT((fcntl(fd, F_GETFL) & (O_DIRECTORY | O_DIRECT | O_NONBLOCK)) == O_NONBLOCK);
  if (sizeof(off_t) == 8) {
    const off_t far = (off_t)(5LL << 32) + 1;
    EXPECT(lseek(fd, far, SEEK_SET) == far && pread(fd, &byte, 1, far) == 0);
  }
#ifdef SYS_fstat64
  EXPECT(syscall(SYS_lseek, fd, -3, SEEK_END) == 5);
  _Alignas(8) int raw[26];
  EXPECT(syscall(SYS_fstat64, fd, raw) == 0 && S_ISREG(raw[mode_in_stat64]));
#endif
}

static void check_time(void) {
  struct timespec before, after;
  struct timeval day;
  EXPECT(clock_gettime(CLOCK_REALTIME, &before) == 0 && before.tv_sec == new_year);
  EXPECT(nanosleep(&(struct timespec){.tv_sec = 0, .tv_nsec = 5000000}, NULL) == 0);
  EXPECT(clock_gettime(CLOCK_REALTIME, &after) == 0);
  EXPECT((after.tv_nsec - before.tv_nsec) / 1000000 == 5);
  EXPECT(gettimeofday(&day, NULL) == 0 && day.tv_usec / 1000 == 5 && time(NULL) == new_year);
  long old[3] = {0, 0, 7};
  EXPECT(syscall(SYS_clock_gettime32, CLOCK_REALTIME, old) == 0);
  EXPECT(old[0] == new_year && old[1] > after.tv_nsec && old[2] == 7);
}

static void check_with_kernel(const char* program) {
  char bytes[16];
  const int fd = open(program, O_RDONLY);
  const char* mapped = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, fd, 4096);
  EXPECT(pread(fd, bytes, sizeof bytes, 4096) == 16 && memcmp(mapped, bytes, 16) == 0);
  EXPECT(open(program, O_DIRECTORY) < 0 && errno == ENOTDIR);
  EXPECT(open("/proc/self/cwd", O_NOFOLLOW) < 0 && errno == ELOOP);

  DIR* folder = opendir("/lib");
  EXPECT(readdir(folder) && readdir(folder) && readdir(folder));
  const long place = telldir(folder);
  const ino_t fourth = readdir(folder)->d_ino;
  seekdir(folder, place);
  EXPECT(readdir(folder)->d_ino == fourth);
  for (errno = 0; readdir(folder) != NULL;) {
  }
  int ends[2];
  EXPECT(errno == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);

  /* On a 32-bit CPU, the second is above 2 GiB, where a result looks negative. */
  map_pages(1 << 18, PROT_NONE);
  char* high = map_pages(512, PROT_READ | PROT_WRITE);
  high[0] = 1;
  high = mremap(high, 512 * 4096, 1024 * 4096, MREMAP_MAYMOVE);
  EXPECT(high != MAP_FAILED && high[0] == 1 && munmap(high, 1024 * 4096) == 0);
}

int main(int argc, char** argv) {
  read_wish(argv[1]);
  const int fd = open(argv[1], O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  uid_t ids[3];
  EXPECT(getresuid(ids, ids + 1, ids + 2) == 0 && ids[1] == geteuid());
  check_input(fd);
  check_time();
  if (asked("k1234567")) check_with_kernel(argv[0]), check_input(fd);
  return 0;
}
