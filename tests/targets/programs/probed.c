/* Calls for probes to see. It is also built statically, and without stripping. */
#include <dlfcn.h>
#include <pthread.h>
#include <wchar.h>

#include "script.h"

__attribute__((noipa)) long six(long a, long b, long c, long d, long e, long f) {
  return a + b + c + d + e + f;
}

/* The first has no end of its own. */
void falls_through(long value);
__asm__(
    ".text\n"
    "falls_through: inc %rdi\n"
    ".type landing, @function\n"
    "landing: ret\n");

static void* in_thread(void* unused) { return (void*)six(7, 0, 0, 0, 0, 0); }

static void write_from_edges(const char* path) {
  char* pages = map_pages(3, PROT_READ | PROT_WRITE);
  memset(pages, 'x', 2 * 4096);
  mprotect(pages + 2 * 4096, 4096, PROT_NONE);
  const char* file = mmap(NULL, 2 * 4096, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
  const char* sources[] = {pages + 4096 - 3, pages + 2 * 4096 - 3, NULL, (char*)-4, file + 4096};
  for (int index = 0; index < 5; ++index) write(-1, sources[index], 8);
}

int main(int argc, char** argv) {
  if (argc == 1) return (int)six(9, 0, 0, 0, 0, 0);
  six(-1, 0, 0, 0, 0, 0);
  read_wish(argv[1]);
  const char* volatile first = "first";
  if (strcmp(wanted, first) == 0) return 1;
  if (asked("six")) six(1, 2, 3, 4, 5, 1L << 40);
  if (asked("twice")) return six(1, 0, 0, 0, 0, 0) + six(2, 0, 0, 0, 0, 0) == 0;
  if (asked("crash")) return *(volatile int*)six(8, 0, 0, 0, 0, 0);
  if (asked("fall")) falls_through(41);
  if (asked("edges")) write_from_edges(argv[1]);
  if (asked("open")) open("/no/such/file", O_RDONLY);
  if (asked("many")) {
    for (long count = 0; count < 20000; ++count) six(count, 0, 0, 0, 0, 0);
  }
  if (asked("family")) {
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0) six(8, 0, 0, 0, 0, 0), execl(argv[0], argv[0], NULL);
    wait(NULL);
  }
  if (asked("dlsym")) {
    size_t (*length)(const wchar_t*) = dlsym(RTLD_DEFAULT, "wcslen");
    return (int)length(L"ab");
  }
  if (strncmp(wanted, "plugin", 6) == 0) {
    if (asked("plugin-moved")) map_pages(64, PROT_READ);
    int (*count_vowels)(const char*) = dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "count_vowels");
    if (asked("plugin-fork") && fork() == 0) _exit(0);
    return count_vowels(wanted);
  }
  return 0;
}
