/* A program to try the examples on: `practice BUG FILE`. Each bug suits one of them. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned char input[4096];
static size_t size;

/* Each right letter takes a new edge. */
static int letters(const volatile unsigned char* text) {
  if (text[0] == 'b' && text[1] == 'u' && text[2] == 'g') abort();
  return 0;
}

/* Too deep, but only if the brackets are balanced. */
static int brackets(void) {
  int depth = 0;
  int deepest = 0;
  for (size_t i = 0; i < size && depth >= 0; ++i) {
    depth += (input[i] == '[') - (input[i] == ']');
    if (depth > deepest) deepest = depth;
  }
  if (depth == 0 && deepest > 150) abort();
  return depth != 0;
}

/* Two bytes of header, a body, and the body's CRC-32. */
static int checksum(void) {
  if (size < 9) return 1;
  uint32_t crc = ~0U;
  for (size_t i = 2; i < size - 4; ++i) {
    crc ^= input[i];
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
  }
  crc = ~crc;
  return memcmp(&crc, input + size - 4, 4) == 0 ? letters(input + 2) : 1;
}

/* Each right bit asks for more memory, and takes no new edge. */
static int memory(void) {
  uint32_t word = 0;
  memcpy(&word, input, sizeof word);
  const size_t pages = (size_t)__builtin_popcount(word ^ 0x5a3c96e1);
  void* volatile buffer = malloc(pages * 4096);
  if (pages == 32) abort();
  free(buffer);
  return 0;
}

/* Lines such as "open 3". A handle that was closed while it was locked can still be written to. */
static int commands(void) {
  enum { closed, opened, locked, stale } handles[8] = {closed};
  char verb[8];
  unsigned handle = 0;
  int length = 0;
  for (const char* next = (char*)input; sscanf(next, "%7s %u%n", verb, &handle, &length) == 2;
       next += length) {
    if (handle >= 8) return 1;
    if (handles[handle] == closed && strcmp(verb, "open") == 0) handles[handle] = opened;
    if (handles[handle] == opened && strcmp(verb, "lock") == 0) handles[handle] = locked;
    if (handles[handle] == locked && strcmp(verb, "close") == 0) handles[handle] = stale;
    if (handles[handle] == stale && strcmp(verb, "write") == 0) abort();
  }
  return 0;
}

/* A keyword, known only by its FNV-1a hash. */
static int keyword(void) {
  uint64_t hash = 0xcbf29ce484222325;
  for (int i = 0; i < 8; ++i) hash = (hash ^ input[i]) * 0x100000001b3;
  if (hash == 0x33609a5e9eb92f4b) abort();
  return 0;
}

int main(int argc, char** argv) {
  const char* bug = argc == 3 ? argv[1] : "";
  const ssize_t got = argc == 3 ? read(open(argv[2], O_RDONLY), input, sizeof input - 1) : 0;
  size = got > 0 ? (size_t)got : 0;
  if (strcmp(bug, "letters") == 0) return letters(input);
  if (strcmp(bug, "brackets") == 0) return brackets();
  if (strcmp(bug, "checksum") == 0) return checksum();
  if (strcmp(bug, "memory") == 0) return memory();
  if (strcmp(bug, "commands") == 0) return commands();
  if (strcmp(bug, "keyword") == 0) return keyword();
  fputs("usage: practice letters|brackets|checksum|memory|commands|keyword FILE\n", stderr);
  return 2;
}
