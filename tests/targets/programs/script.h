/* For programs whose input is the name of one thing to do. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Exits with the number of the line, modulo 100, plus 100. */
#define EXPECT(condition) ((condition) ? (void)0 : _exit(100 + __LINE__ % 100))

static char wanted[64];

static void read_wish(const char* path) {
  const int fd = open(path, O_RDONLY);
  EXPECT(read(fd, wanted, sizeof wanted - 1) >= 0);
  close(fd);
}

static int asked(const char* name) { return strcmp(wanted, name) == 0; }

static char* map_pages(size_t count, int protection) {
  char* pages = mmap(NULL, count * 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(pages != MAP_FAILED);
  return pages;
}
