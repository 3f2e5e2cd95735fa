/* large_mappings IN FILE: has large mappings of each kind before it reads its input, and then
 * unmaps, protects, replaces, discards, moves, writes and reads parts of them, in an order that the
 * input seeds. It prints nothing, and exits with a digest of all that it has seen. */
#include "script.h"

enum { page = 4096, kinds = 5, pages_of_kind = 20000, all_pages = kinds * pages_of_kind };
enum { read_write = PROT_READ | PROT_WRITE, anonymous = MAP_PRIVATE | MAP_ANONYMOUS };

static char* base;
static int file;
static unsigned state, digest;

static unsigned below(unsigned limit) {
  return ((state = state * 1103515245 + 12345) >> 8) % limit;
}

static void see(long value) { digest = digest * 31 + (unsigned)value; }

/* There are few enough of these for the steps to meet. */
static char* some_page(unsigned kind) {
  static const unsigned places[] = {0, 1, 2, 3, 700, 701, 9000, pages_of_kind - 1};
  return base + (size_t)(kind * pages_of_kind + places[below(8)]) * page;
}

/* Through the kernel, which gives an error where the program would fault. */
static int ends[2];
static long peek(const char* at) {
  unsigned char byte = 0;
  return write(ends[1], at, 1) == 1 && read(ends[0], &byte, 1) == 1 ? byte : -1;
}
static int is_writable(char* at) { return pread(file, at + 1, 1, 0) == 1; }

/* Only the start of the file's mappings is within the file. */
static void set_up(const char* path) {
  const size_t size = (size_t)pages_of_kind * page;
  file = open(path, O_RDONLY);
  base = map_pages(all_pages, PROT_NONE);
  mprotect(base, 2 * size, read_write);
  mmap(base + 3 * size, 4 * page, read_write, MAP_PRIVATE | MAP_FIXED, file, 0);
  mmap(base + 4 * size, 3 * page, read_write, MAP_PRIVATE | MAP_FIXED, file, 0);
  for (int kind = 0; kind < kinds; ++kind) {
    if (kind != 2) base[kind * size + page] = (char)(kind + 1);
  }
  base[701 * page] = base[size + 9000 * page] = 9;
  mprotect(base + size, size, PROT_READ);
  mprotect(base + 4 * size, size, PROT_READ);
}

static void take_step(void) {
  const unsigned kind = below(kinds);
  char *start = some_page(kind), *end = some_page(kind), *moved = NULL;
  if (start > end) moved = start, start = end, end = moved;
  const size_t size = (size_t)(end - start) + page;
  const int protection = (int[]){PROT_NONE, PROT_READ, read_write, read_write}[below(4)];
  switch (below(10)) {
    case 0:
      munmap(start, size);
      see(peek(start));
      see(mmap(start, size, protection, anonymous | MAP_FIXED_NOREPLACE, -1, 0) == start);
      break;
    case 1:
      see(mmap(start, size, protection, anonymous | MAP_FIXED, -1, 0) == start);
      break;
    case 2: /* It fails, and changes nothing. */
      see(mmap(start, size, protection, MAP_PRIVATE | MAP_FIXED, 99, 0) == start);
      break;
    case 3:
    case 4:
      see(mprotect(start, size, protection));
      break;
    case 5:
      see(madvise(start, size, MADV_DONTNEED));
      break;
    case 6:
      moved = mremap(start, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, map_pages(1, PROT_NONE));
      see(peek(moved));
      if (is_writable(moved)) moved[0] += 1;
      see(mremap(moved, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, start) == start);
      break;
    default:
      if (peek(start) != -1 && is_writable(start)) start[0] += (char)(1 + below(5));
  }
  see(peek(start)), see(peek(end));
}

int main(int argc, char** argv) {
  set_up(argv[2]);
  read_wish(argv[1]);
  EXPECT(pipe(ends) == 0);
  state = (unsigned)atoi(wanted);
  for (int step = 0; step < 30; ++step) take_step();
  for (int look = 0; look < 100; ++look) see(peek(some_page(below(kinds))));
  return (int)(digest % 97);
}
