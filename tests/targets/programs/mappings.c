/* Does with memory what emulators get wrong. Unless a wish says otherwise, it exits with 0. */
#include <dirent.h>
#include <pthread.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>

#include "script.h"

enum { page = 4096, writable = PROT_READ | PROT_WRITE };
static const size_t mib = 1 << 20;

static char* map_mib(size_t count) { return map_pages(count * 256, writable); }

static void touch(volatile char* block, size_t size, size_t stride) {
  for (size_t at = 0; at < size; at += stride) block[at] = 1;
}

static int is_mapped(char* address) { return mincore(address, page, &(unsigned char){0}) == 0; }

static void* fill(void* count) {
  char* block = map_mib((size_t)count);
  memset(block, 1, (size_t)count * mib);
  return block;
}

static void reserve(void) {
  for (size_t size = 1100 * mib; size < 1500 * mib; size += 200 * mib) {
    char* block = malloc(size);
    EXPECT(block != NULL);
    touch(block, size, 2 * mib);
    if (sizeof(long) == 8) EXPECT((block = realloc(block, 2 * size)) && block[2 * mib] == 1);
    free(block);
  }
#if __SIZEOF_LONG__ == 8
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  char* closed = mmap(NULL, 1ul << 42, PROT_NONE, flags, -1, 0);
  char* open = mmap(NULL, 1ul << 42, writable, flags | MAP_NORESERVE, -1, 0);
  EXPECT(closed != MAP_FAILED && open != MAP_FAILED && mprotect(closed, mib, writable) == 0);
  touch(open, 1ul << 42, 1ul << 32);
#endif
#ifdef __x86_64__
  EXPECT((size_t)mmap(NULL, mib, writable, flags | MAP_32BIT, -1, 0) < 1ul << 31);
#endif
}

static void read_untouched(void) {
  volatile char* block = map_mib(1200);
  for (size_t at = 0; at < 1200 * mib; at += page) EXPECT(block[at] == 0);
  touch(block, 1200 * mib, 2 * mib);
}

static void fill_in_child(size_t own, size_t childs) {
  fill((void*)own);
  if (fork() == 0) fill((void*)childs), _exit(0);
  wait(NULL);
}

static void fill_in_threads(void) {
  pthread_t threads[4];
  for (int each = 0; each < 4; ++each) pthread_create(&threads[each], NULL, fill, (void*)270);
  for (int each = 0; each < 4; ++each) pthread_join(threads[each], NULL);
}

static void remap(size_t size) {
  char* block = map_pages(2 * size / page, writable);
  memset(block, 7, 2 * size);
  EXPECT(mremap(block, 2 * size, 2 * size, MREMAP_MAYMOVE) == block);
  EXPECT(mremap(block, 2 * size, size, MREMAP_MAYMOVE) == block && !is_mapped(block + size));
  EXPECT(mremap(block, size, 2 * size, MREMAP_MAYMOVE) == block);
  EXPECT(block[size - 1] == 7 && block[size] == 0 && block[2 * size - 1] == 0);
  EXPECT(mremap(block, size, size + page, 0) == MAP_FAILED && errno == ENOMEM);

  char* moved = mremap(block, size, 3 * size, MREMAP_MAYMOVE);
  EXPECT(moved != MAP_FAILED && !is_mapped(block) && is_mapped(block + size));
  EXPECT(moved[0] == 7 && moved[size - 1] == 7 && moved[size] == 0 && ++moved[3 * size - 1] == 1);
  EXPECT(mremap(moved, 3 * size, size, MREMAP_MAYMOVE | MREMAP_FIXED, block + size) ==
         block + size);
  EXPECT(block[size] == 7 && !is_mapped(moved) && !is_mapped(moved + 2 * size));

  EXPECT(mremap(moved, page, page, MREMAP_MAYMOVE) == MAP_FAILED && errno == EFAULT);
  EXPECT(mremap(block + size + 1, page, page, 0) == MAP_FAILED && errno == EINVAL);
  EXPECT(mremap(block + size, page, 0, MREMAP_MAYMOVE) == MAP_FAILED && errno == EINVAL);
}

static void remap_file(const char* path) {
  char* start = mmap(NULL, 2 * page, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
  char* moved = mremap(start, page, 3 * page, MREMAP_MAYMOVE);
  EXPECT(moved != MAP_FAILED && memcmp(moved, "\177ELF", 4) == 0);
  EXPECT(memcmp(moved + page, start + page, page) == 0);
}

static int descend(size_t frames) {
  volatile char frame[page];
  frame[0] = 0;
  return frames > 0 ? descend(frames - 1) + frame[0] : 0;
}

static void limit_stack(rlim_t bytes) {
  struct rlimit limit;
  EXPECT(getrlimit(RLIMIT_STACK, &limit) == 0);
  limit.rlim_cur = bytes;
  EXPECT(setrlimit(RLIMIT_STACK, &limit) == 0);
  EXPECT(getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur == bytes);
}

/* So many bytes, and then a hole. */
static char* before_hole(size_t size) {
  char* pages = map_pages(3, writable);
  EXPECT(munmap(pages + 2 * page, page) == 0 && mprotect(pages + page, page, PROT_NONE) == 0);
  return pages + page - size;
}

static void read_partly(int fd, const char* start) {
  char* const few = before_hole(3);
  char two[2];
  const struct iovec parts[] = {{two, 2}, {few, 100}, {two, 2}};
  EXPECT(pread(fd, few, 100, 0) == 3 && memcmp(few, start, 3) == 0);
  EXPECT(pread(fd, few, 0x7fffffff, 1) == 3 && memcmp(few, start + 1, 3) == 0);
  EXPECT(preadv(fd, parts + 1, 2, 0) == 3 && memcmp(few, start, 3) == 0);
  EXPECT(lseek(fd, 0, SEEK_SET) == 0 && readv(fd, parts, 3) == 5 && few[1] == start[3]);
  EXPECT(read(fd, few, 100) == 3 && lseek(fd, 0, SEEK_CUR) == 8);
  EXPECT(read(fd, few + 3, 100) == -1 && errno == EFAULT);
  if (sizeof(long) == 8) EXPECT(read(fd, few, (size_t)-1) == -1 && errno == EFAULT);
}

static void copy_partly(char** argv) {
  read_partly(open(argv[1], O_RDONLY), wanted);
  char* const room = before_hole(2048);
  EXPECT(getrandom(room, mib, 0) == 2048 &&
         read(open("/dev/urandom", O_RDONLY), room, mib) == 2048);

  int ends[2];
  EXPECT(pipe(ends) == 0 && write(ends[1], "abc", 3) == 3 && read(ends[0], room, mib) == 3);
  read_partly(open(argv[1], O_RDONLY), wanted);
  struct iovec part = {room, mib};
  struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
  EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && write(ends[1], "xyz", 3) == 3);
  EXPECT(recvmsg(ends[0], &message, 0) == 3 && room[2] == 'z' && message.msg_iov == &part);
  EXPECT(send(ends[1], room + 2047, 100, 0) == -1 && errno == EFAULT);
  read_partly(open(argv[0], O_RDONLY), "\177ELF");
  const int file = memfd_create("file", 0);
  EXPECT(write(file, room, mib) == 2048 && writev(file, &(struct iovec){room, mib}, 1) == 2048);
  EXPECT(syscall(SYS_getcwd, room, mib) > 0 && room[0] == '/');
  EXPECT(readlink("/proc/self/cwd", room, mib) > 0);
  EXPECT(readlink("/proc/self/cwd", room + 2047, mib) == -1 && errno == EFAULT);
  EXPECT(syscall(SYS_getdents64, open("/", O_RDONLY), room, mib) > 0);
}

static void reserve_more_than_there_is(void) {
  struct sysinfo machine;
  EXPECT(sysinfo(&machine) == 0);
  const size_t half = (machine.totalram + machine.totalswap) * machine.mem_unit / 2 / page;
  for (int each = 0; each < 3; ++each) *map_pages(half, writable) = 1;
}

int main(int argc, char** argv) {
  if (getenv("RESERVE")) reserve_more_than_there_is();
  if (argc > 2) limit_stack(atoi(argv[2]) * mib);
  char* const early = map_mib(1);
  early[0] = 7;
  read_wish(argv[1]);

  if (asked("reserve")) reserve();
  if (asked("overcommit"))
    return mmap(0, -1ul >> 20, writable, MAP_PRIVATE | MAP_ANON, -1, 0) == MAP_FAILED;
  if (asked("read-untouched")) read_untouched();
  if (asked("fill-in-turn")) munmap(fill((void*)600), 600 * mib), fill((void*)600);
  if (asked("fill-and-fork")) fill_in_child(700, 100);
  if (asked("fill")) fill((void*)1060);
  if (asked("fill-and-free")) munmap(fill((void*)1060), 1060 * mib);
  if (asked("fill-in-threads")) fill_in_threads();
  if (asked("fill-in-child")) fill_in_child(560, 560);

  if (asked("remap")) remap(2 * page), remap(mib), remap(24 * mib), remap_file(argv[0]);
  if (asked("remap-early")) EXPECT(++*(char*)mremap(early, mib, 5 * mib, MREMAP_MAYMOVE) == 8);

  if (asked("raise-stack")) limit_stack(64 * mib);
  if (asked("unlimit-stack")) limit_stack(RLIM_INFINITY);
  if (asked("lower-stack")) limit_stack(mib), descend(512);
  if (asked("raise-and-execute") && getenv("AGAIN")) return descend(5000);
  if (asked("raise-and-execute")) {
    limit_stack(64 * mib);
    execle(argv[0], argv[0], argv[1], NULL, (char*[]){"AGAIN=1", NULL});
  }
  if (asked("raise-stack") || asked("unlimit-stack") || asked("descend")) descend(5000);
  if (asked("copy-partly")) copy_partly(argv);
  return 0;
}
