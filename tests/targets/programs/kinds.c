/* Puzzles of four kinds: `kinds NAME FILE` aborts if the file solves the one of that name. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PUZZLE(name) __attribute__((noipa)) static int name(void)
#define HELPER __attribute__((noipa)) static
/* A branch of its own, which the compiler cannot merge with the next. */
#define NEED(condition)                  \
  do {                                   \
    if (!(condition)) return 0;          \
    __asm__ volatile("" : : : "memory"); \
  } while (0)
#define LOAD(type, offset) (*(const type*)(data + (offset)))

static FILE* file;
static unsigned char data[1 << 17];
static char* const text = (char*)data;
static size_t size;

HELPER uint32_t big32(size_t offset) { return __builtin_bswap32(LOAD(uint32_t, offset)); }
HELPER double big_double(size_t offset) {
  const uint64_t bits = __builtin_bswap64(LOAD(uint64_t, offset));
  return *(const double*)&bits;
}

PUZZLE(float_direct) {
  NEED(big_double(3) == 6.02214076e23);
  NEED(LOAD(float, 13) > 0.333 && LOAD(float, 13) < 0.33301);
  NEED((double)LOAD(int32_t, 20) == -7654321.0);
  return (long double)LOAD(double, 30) == 1e-5;
}
PUZZLE(float_linear) {
  const double celsius = (big_double(21) - 32) / 1.8;
  NEED(celsius > -273.16 && celsius < -273.15);
  NEED(fabs(LOAD(int16_t, 6) * 0.01 + 40 - 251.37) < 0.001);
  return (int)(LOAD(float, 40) * 100) == 987654;
}
PUZZLE(float_curved) {
  const double x = LOAD(double, 8);
  NEED(fabs(x * x * x + x - 1000) < 1e-9);
  const float y = LOAD(float, 33);
  NEED(y > 0);
  return fabs(log(y) - 11.5) < 1e-5;
}
PUZZLE(float_distance) {
  const float x = LOAD(float, 16) + 640.5f, y = LOAD(float, 28) - 480.25f;
  return x * x + y * y < 0.01f;
}
PUZZLE(float_loop) {
  for (volatile int index = 0; index < 12; ++index) {
    NEED(LOAD(float, 4 * index) * 4 - 1 == 100 * index + 7);
  }
  return 1;
}
PUZZLE(float_text) {
  char* end;
  NEED(strtod(text, &end) == -1234.5678);
  return fabs(strtod(end, NULL) * 2.54 - 100) < 1e-6;
}

HELPER uint32_t crc(const unsigned char* bytes, size_t count) {
  uint32_t sum = ~0U;
  while (count--) {
    sum ^= *bytes++;
    for (int bit = 0; bit < 8; ++bit) sum = sum & 1 ? sum >> 1 ^ 0x82f63b78 : sum >> 1;
  }
  return ~sum;
}
HELPER uint32_t adler(const unsigned char* bytes, size_t count) {
  uint32_t low = 1, high = 0;
  while (count--) high = (high + (low = (low + *bytes++) % 65521)) % 65521;
  return high << 16 | low;
}
HELPER uint64_t hash(const unsigned char* bytes, size_t count) {
  uint64_t sum = 0xcbf29ce484222325;
  while (count--) sum = (sum ^ *bytes++) * 0x100000001b3;
  return sum;
}

PUZZLE(sum_in_front) {
  NEED(size >= 48 && LOAD(uint64_t, 2) == hash(data + 10, size - 10));
  NEED(big32(17) == 0x51c0ffee);
  return strcmp(text + 30, "behind it") == 0;
}
PUZZLE(sum_of_one_byte) {
  NEED(big32(0) == 0xfeedf00d);
  NEED(data[40] == (uint8_t)(hash(data, 40) >> 32));
  return LOAD(uint32_t, 8) * 3 + 5 == 0x7654321d;
}
PUZZLE(sums_nested) {
  NEED(big32(40) == crc(data, 40));
  NEED(big32(24) == adler(data + 4, 20));
  return LOAD(uint64_t, 9) == 0x1122334455667788;
}
PUZZLE(sums_in_records) {
  for (volatile size_t start = 0; start < 48; start += 16) {
    NEED(LOAD(uint16_t, start + 14) == (uint16_t)crc(data + start, 14));
  }
  NEED(big32(36) == 0xabad1dea);
  return big32(2) == 0x600dcafe;
}
PUZZLE(sum_in_text) {
  char digits[8] = {0};
  NEED(strtoul(memcpy(digits, data + 32, 7), NULL, 8) == (adler(data, 32) >> 16));
  return big32(12) == 0x8badf00d;
}
PUZZLE(sum_as_digest) {
  static int (*volatile compare)(const void*, const void*, size_t) = memcmp;
  const uint64_t digest[2] = {hash(data, 32), hash(data, 31) * crc(data, 32)};
  NEED(compare(digest, data + 40, sizeof digest) == 0);
  return big32(5) == 0xdecafbad;
}

PUZZLE(length_exact) {
  NEED(size == 40961);
  return big32(size - 4) == 0x454e4421;
}
PUZZLE(length_stated) {
  NEED(size >= 8 && big32(4) == size - 8);
  NEED(size / 12 == 300);
  return LOAD(uint16_t, size - 2) == 0xd9ff;
}
PUZZLE(length_covered) {
  NEED(size >= 4 && LOAD(uint16_t, 2) + 4U <= size);
  return LOAD(uint16_t, 2) == 23456;
}
PUZZLE(length_far_in) {
  NEED(size >= 302 && LOAD(uint16_t, 300) + 302U <= size);
  return LOAD(uint16_t, 300) == 7000;
}
PUZZLE(length_of_string) {
  NEED(strlen(text + 4) == 333);
  return big32(333) == 0x2e747874;
}
PUZZLE(length_of_read) {
  NEED(fread(data, 5000, 1, file) == 1);
  return big32(4990) == 0x0ddba115;
}

HELPER int parse(const char** cursor) {
  int value = 0;
  while (**cursor >= '0' && **cursor <= '9') value = 10 * value + *(*cursor)++ - '0';
  return value;
}

PUZZLE(text_bases) {
  char* end;
  NEED(strtol(text + 3, &end, 10) == -90210555);
  NEED(strtoul(end, &end, 16) == 0xfacefeed12);
  return strtol(end, NULL, 8) == 0755123;
}
PUZZLE(text_scanned) {
  int width, height;
  unsigned colour;
  NEED(sscanf(text, "size=%dx%d #%x", &width, &height, &colour) == 3);
  NEED(width == 19200);
  NEED(height < -100000 && height > -100003);
  return colour == 0xc0ffee;
}
PUZZLE(text_by_hand) {
  const char* cursor = text;
  const int first = parse(&cursor);
  NEED(*cursor++ == ':');
  const int second = parse(&cursor);
  NEED(*cursor++ == '/');
  const int third = parse(&cursor);
  NEED(first == 8675309);
  NEED(second == 42);
  return third == 299792458;
}
PUZZLE(text_computed) {
  char* end;
  NEED(strtol(text, &end, 10) / 7 + 11 == 1234567);
  const long side = strtol(end, NULL, 10);
  return side * side == 987654321L * 987654321L;
}
PUZZLE(text_streamed) {
  long first, second;
  NEED(fscanf(file, "%ld;%ld", &first, &second) == 2);
  NEED(first == 31415926535);
  return second == -271828;
}

/* These need the solver. */
HELPER uint32_t scramble(uint32_t x) {
  x = (x ^ x >> 16) * 0x85ebca6b;
  return x ^ x >> 13;
}
HELPER int same(uint32_t one, uint32_t other) {
  NEED(one == other);
  return 1;
}
PUZZLE(closed_branch) {
  NEED(same(data[0], 0));
  return same(scramble(LOAD(uint32_t, 4)), 0x12345678);
}
PUZZLE(equations_behind_sum) {
  NEED(crc(data, 56) == LOAD(uint32_t, 56));
  NEED(LOAD(uint32_t, 20) + LOAD(uint32_t, 24) == 0x91826364);
  return LOAD(uint32_t, 20) - LOAD(uint32_t, 24) == 0x11024344;
}

#define ENTRY(name) {#name, name}
static const struct {
  const char* name;
  int (*solved)(void);
} puzzles[] = {ENTRY(float_direct),        ENTRY(float_linear),    ENTRY(float_curved),
               ENTRY(float_distance),      ENTRY(float_loop),      ENTRY(float_text),
               ENTRY(sum_in_front),        ENTRY(sum_of_one_byte), ENTRY(sums_nested),
               ENTRY(sums_in_records),     ENTRY(sum_in_text),     ENTRY(sum_as_digest),
               ENTRY(length_exact),        ENTRY(length_stated),   ENTRY(length_covered),
               ENTRY(length_of_string),    ENTRY(length_of_read),  ENTRY(text_bases),
               ENTRY(text_scanned),        ENTRY(text_by_hand),    ENTRY(text_computed),
               ENTRY(text_streamed),       ENTRY(length_far_in),   ENTRY(closed_branch),
               ENTRY(equations_behind_sum)};

int main(int argc, char** argv) {
  size_t index = 0;
  while (strcmp(puzzles[index].name, argv[1]) != 0) {
    if (++index == sizeof puzzles / sizeof *puzzles) return 2;
  }
  file = fopen(argv[2], "rb");
  /* These read for themselves. */
  if (puzzles[index].solved != length_of_read && puzzles[index].solved != text_streamed) {
    size = fread(data, 1, sizeof data - 1, file);
  }
  if (puzzles[index].solved()) abort();
  return 0;
}
