// A harness that aborts behind an integer and a block of bytes, which a CmpLog build shows.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  uint64_t magic;
  if (size < 32) return 0;
  memcpy(&magic, data, sizeof magic);
  if (magic != 0x8d41f2b637ac59e4) return 0;
  if (memcmp(data + 8, "\x89HDF\r\n\x1a\n\x01\xfe\x02", 11) == 0) abort();
  return 0;
}
