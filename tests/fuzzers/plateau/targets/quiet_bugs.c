/* Bugs that no new edge leads to. The first argument chooses one, and the input is two words. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static char* volatile block;
static volatile int sink;

/* A random change of the input gives a random result. The seed's 1 gives 1. */
static uint32_t scrambled(uint32_t word) { return (word - 1) * 0x01000193U + 1; }

static void divisor(uint32_t a, uint32_t b) { sink = 1000 / (int)(7 * a - b + 0x1badcafeU); }

static void quotient(uint32_t a, uint32_t b) {
  const int by = (int)(b + 0x1234567U);
  if (by != 0) sink = (int)(a + 0x2345678U) / by;
}

static void wrap(uint32_t a, uint32_t b) {
  const uint32_t count = a + 0x100U;
  if (count < 4) return;
  block = malloc(count * 13U);
  if (block != NULL) block[4 * 13 - 1] = 1;
}

static void length(uint32_t a, uint32_t b) {
  const uint32_t size = scrambled(a);
  block = malloc(4000);
  if (size <= 4001) memset(block, 1, size);
}

static void indexed(uint32_t a, uint32_t b) {
  const uint32_t at = scrambled(a);
  block = malloc(4000);
  if (at <= 4000) block[at] = 1;
}

static void truncation(uint32_t a, uint32_t b) {
  const uint32_t size = scrambled(a);
  block = malloc(16);
  if ((uint16_t)size <= 16 && size < 0x20000) memset(block, 1, size);
}

static void sign(uint32_t a, uint32_t b) {
  const int at = (int)scrambled(a);
  block = malloc(4000);
  if (at < 4000 && at >= -1) block[at] = 1;
}

static void bound(uint32_t a, uint32_t b) {
  block = malloc(54321);
  if (a <= 54321) block[a] = 1;
}

/* No comparison shows the bound. */
static void unchecked(uint32_t a, uint32_t b) {
  block = malloc(200);
  sink = block[(uint8_t)a];
}

/* As `bound`, behind a hash of the words and of twelve more bytes, which follows them. */
static void sealed(uint32_t a, uint32_t b) {
  uint32_t words[6] = {a, b};
  if (fread(words + 2, 16, 1, stdin) != 1) return;
  uint32_t hash = 0;
  for (int i = 0; i < 5; ++i) hash = (hash ^ words[i]) * 0x01000193U;
  if (hash == words[5]) bound(a, b);
}

/* The entry that gets past the check has the error. */
static void entry(uint32_t a, uint32_t b) {
  block = strdup("twelve bytes");
  sink = (int)strlen(block);
  if (b == 0x600df00d) printf("%d\n", block[13]);
}

/* Every input has the first error, and a few have another after it. */
static void hidden(uint32_t a, uint32_t b) {
  block = strdup("twelve bytes");
  sink = block[13];
  if (b == 0x600df00d) block[14] = 1, puts("again");
}

/* No bug. Generated code loads a vector that starts inside the block, as PCRE2's does. */
static void generated(uint32_t a, uint32_t b) {
  static const unsigned char load_and_return[] = {0xf3, 0x0f, 0x6f, 0x47, 0x07, 0xc3};
  void* code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  block = strdup("twelve bytes");
  ((void (*)(char*))memcpy(code, load_and_return, sizeof load_and_return))(block);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(uint32_t, uint32_t);
  } bugs[] = {{"divisor", divisor},     {"quotient", quotient}, {"wrap", wrap},
              {"length", length},       {"index", indexed},     {"truncation", truncation},
              {"sign", sign},           {"bound", bound},       {"entry", entry},
              {"generated", generated}, {"sealed", sealed},     {"hidden", hidden},
              {"unchecked", unchecked}};
  size_t chosen = 0;
  while (strcmp(argv[1], bugs[chosen].name) != 0) ++chosen;
  uint32_t words[2] = {0};
  if (fread(words, sizeof words, 1, stdin) == 1) bugs[chosen].run(words[0], words[1]);
  return 0;
}
