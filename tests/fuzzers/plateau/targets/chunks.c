/* A chunk is a tag, a size in two bytes, and its contents. A LIST holds chunks, and every size must
 * be right. Two lists deep, it aborts on many chunks, or with an argument on a long one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile int sink;
static int most_chunks = 20;
static int longest_chunk = 0xffff;

static int parse(const unsigned char* at, const unsigned char* end, int depth, int* suspicious) {
  int count = 0;
  int longest = 0;
  for (; end - at >= 6; ++count) {
    const int size = at[4] << 8 | at[5];
    if (size > end - at - 6) return 0;
    if (memcmp(at, "LIST", 4) == 0) {
      if (depth == 4 || !parse(at + 6, at + 6 + size, depth + 1, suspicious)) return 0;
    } else if (memcmp(at, "DATA", 4) != 0) {
      return 0;
    }
    longest = size > longest ? size : longest;
    at += 6 + size;
  }
  *suspicious |= (depth == 2) & ((count > most_chunks) | (longest > longest_chunk));
  return at == end;
}

int main(int argc, char** argv) {
  if (argc > 1) most_chunks = 0xffff, longest_chunk = 300;
  static unsigned char data[1 << 16];
  const size_t size = fread(data, 1, sizeof data, stdin);
  int suspicious = 0;
  if (size == 0 || !parse(data, data + size, 0, &suspicious)) return 1;
  if (sink == 0) puts("a good file");
  if (sink == 0) puts("with nothing left over");
  if (suspicious) abort();
  return 0;
}
