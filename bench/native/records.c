// A harness that takes some tens of nanoseconds, so that what is measured is the fuzzer. It walks a
// list of records, each a kind, a length and that many bytes.
#include <stddef.h>
#include <stdint.h>

static volatile unsigned sink;

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  size_t at = 0;
  for (int records = 0; records < 8 && at + 2 <= size; ++records) {
    const size_t length = data[at + 1] % 16;
    if (at + 2 + length > size) break;
    if (data[at] == 'n' && length == 2) sink += data[at + 2] << 8 | data[at + 3];
    if (data[at] == 's' && length > 0) sink += data[at + 2] == '"';
    if (data[at] == 'x' && length > 4) sink ^= data[at + 6];
    if (data[at] == 0) break;
    at += 2 + length;
  }
  return 0;
}
