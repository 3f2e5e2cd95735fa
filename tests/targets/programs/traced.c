// Ways in which input reaches a branch, or seems to. The first argument names one, and the second
// is the input file. Each aborts on some input, unless it says otherwise, and exits on zeros.
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { magic = 0x5ca1ab1e };
static int fd;
static volatile uint32_t words[16];
static volatile uint32_t sink;

static void read_words(void) { read(fd, (void*)words, sizeof words); }

static void require_magic(uint32_t value) {
  if (value == magic) abort();
}

static void vectored(void) {
  char skipped[5];
  uint32_t value = 0;
  preadv(fd, (struct iovec[]){{skipped, 5}, {&value, 4}}, 2, 3);
  require_magic(value);
}

// A read that finds nothing more leaves the buffer as it was.
static void past_the_end(void) {
  read_words();
  lseek(fd, 0, SEEK_END);
  read_words();
  require_magic(words[1]);
}

static void moved(void) {
  uint32_t* page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  read(fd, page, 8);
  page = mremap(page, 4096, 1 << 24, MREMAP_MAYMOVE);
  require_magic(page[1]);
}

// Never aborts: the kernel and unmodelled helpers put zeros where zeros of the input were.
static void overwritten(void) {
  read_words();
  read(open("/dev/zero", O_RDONLY), (void*)words, 4);
  require_magic(words[0]);
  sigprocmask(SIG_BLOCK, NULL, (sigset_t*)&words[2]);
  require_magic(words[2]);
  __asm__ volatile("fldz; fstpt %0" : "=m"(words[4]) : : "memory");
  require_magic(words[4]);
  uint32_t product = words[8];
  __asm__("movd %0, %%xmm1; mulss %%xmm1, %%xmm1; movd %%xmm1, %0" : "+r"(product) : : "xmm1");
  require_magic(product);
}

static void remember(int signal) { sink = words[1] + signal; }

// One word waits in a register while the handler uses another.
static void interrupted(void) {
  read_words();
  signal(SIGTRAP, remember);
  uint32_t held = words[0];
  __asm__ volatile("int3" : "+a"(held) : : "memory");
  require_magic(held ^ sink);
}

// Only the largest indexes leave the mapping, and no branch says so.
static void out_of_bounds(void) {
  read_words();
  char* area = mmap(NULL, 2 << 16, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(area, 15 << 12, PROT_READ | PROT_WRITE);
  ((volatile char*)area)[(uint16_t)words[0]] = 1;
}

static void nothing(void) {}

static void through_pointers(void) {
  static void (*const table[])(void) = {nothing, nothing, nothing, abort, nothing, nothing};
  read_words();
  if (words[0] < 6) table[words[0]]();
  sink = 0;
}

static void sized_stack(void) {
  read_words();
  volatile char area[words[0] % 64 + 1];
  area[0] = 1;
  require_magic(words[1] + area[0]);
}

static void raises(void) {
  read_words();
  if (words[0] == magic) raise(SIGSEGV);
}

// These make their query, and then end badly on zeros.
static void then_crashes(void) {
  read_words();
  require_magic(words[0]);
  *(volatile int*)0 = 0;
}

static void then_spins(void) {
  read_words();
  require_magic(words[0]);
  for (uint32_t state = words[1];;) sink = state = state * 3 + 1;
}

static void then_blocks(void) {
  read_words();
  require_magic(words[0]);
  fgetc(fopen("/dev/ptmx", "r")); /* Waiting for a terminal takes real time. */
}

static void forks(void) {
  read_words();
  if (fork() == 0) _exit(words[1] == 7);
  wait(NULL);
  require_magic(words[0]);
}

static void in_child(void) {
  lseek(fd, 0, SEEK_SET);
  if (fork() == 0) read_words(), require_magic(words[0]), _exit(0);
  wait(NULL);
}

static void spliced(void) {
  int ends[2];
  if (pipe(ends) != 0 || splice(fd, NULL, ends[1], NULL, sizeof words, 0) <= 0) return;
  fd = ends[0];
  read_words();
  require_magic(words[0]);
}

// Compares every byte of a large file, and wants the last word.
static void long_scan(void) {
  static unsigned char all[1 << 20];
  const ssize_t size = read(fd, all, sizeof all);
  for (ssize_t at = 0; at < size; ++at) {
    if (((volatile unsigned char*)all)[at] == '\n') ++sink;
  }
  require_magic(*(uint32_t*)&all[size - 4]);
}

// A table that changes between two lookups.
static void changing_table(void) {
  static volatile uint32_t table[256];
  read_words();
  table[7] = 0x5ca10000;
  const uint32_t first = table[(uint8_t)words[0]];
  table[7] = 0;
  table[200] = 0xab1e;
  require_magic(first + table[(uint8_t)words[1]]);
}

// The store fixes the index, so the path contradicts the branch.
static void after_an_index(void) {
  static volatile char area[1 << 16];
  read_words();
  const uint16_t index = words[0];
  area[index] = 1;
  if (index == 12345) abort();
}

// Never aborts, and has no branch on the input.
static void fills_the_pool(void) {
  read_words();
  uint32_t state = words[0];
  for (int round = 0; round < 1 << 22; ++round) sink = state = state * 77 ^ round;
}

// Two queries, with a stretch between them that takes a trace many times as long as a poll.
static void slow_to_trace(void) {
  read_words();
  if (words[0] == magic) sink = 1;
  uint32_t state = words[2];
  for (int round = 0; round < 1 << 24; ++round) sink = state = state * 77 ^ round;
  require_magic(words[0] ^ words[1] ^ 1);
}

// Three vector operations give an index.
static void table_of_lanes(void) {
  static const uint32_t table[256] = {[77] = magic};
  read_words();
  uint32_t lanes = 0;
  __asm__(
      "movdqu %1, %%xmm0; movdqu %2, %%xmm1; pavgb %%xmm1, %%xmm0; punpcklbw %%xmm1, %%xmm0;"
      "paddusb %%xmm1, %%xmm0; movd %%xmm0, %0"
      : "=r"(lanes)
      : "m"(words[0]), "m"(words[4])
      : "xmm0", "xmm1");
  require_magic(((const volatile uint32_t*)table)[(uint8_t)lanes]);
}

// Never aborts.
static void lost(void) {
  read_words();
  __asm__ volatile("sub $128, %%rsp; cmp $7, %0; pushf; add $136, %%rsp" : : "r"(words[0]) : "cc");
  sink = (uintptr_t)malloc(words[1] % 64);
}

// Never crashes. But the model of strlen looks past the terminator, into a page that lies beyond
// the end of its file, and so the tracer itself gets a SIGBUS.
static void faults_the_tracer(void) {
  const int file = memfd_create("one page", 0);
  ftruncate(file, 4096);
  char* text = (char*)mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0) + 4095;
  read(fd, text, 1);
  if (*text != 0) return;
  __asm__ volatile("" : : : "memory");
  sink = strlen(text);
}

static void as_number(void) {
  read_words();
  require_magic(strtoul((char*)words, NULL, 10));
}

int main(int argc, char** argv) {
#define WAY(name) {#name, name}
  static const struct {
    const char* name;
    void (*run)(void);
  } ways[] = {WAY(vectored),
              WAY(past_the_end),
              WAY(moved),
              WAY(overwritten),
              WAY(interrupted),
              WAY(out_of_bounds),
              WAY(through_pointers),
              WAY(sized_stack),
              WAY(raises),
              WAY(then_crashes),
              WAY(then_spins),
              WAY(then_blocks),
              WAY(forks),
              WAY(in_child),
              WAY(spliced),
              WAY(long_scan),
              WAY(changing_table),
              WAY(after_an_index),
              WAY(fills_the_pool),
              WAY(slow_to_trace),
              WAY(table_of_lanes),
              WAY(lost),
              WAY(faults_the_tracer),
              WAY(as_number)};
  if (strcmp(argv[1], "argument") == 0 && strcmp(argv[2], "--unlock") == 0) abort();
  fd = argc > 2 ? open(argv[2], O_RDONLY) : 0;
  for (size_t index = 0; index < sizeof ways / sizeof *ways; ++index) {
    if (strcmp(argv[1], ways[index].name) == 0) ways[index].run();
  }
  return 0;
}
