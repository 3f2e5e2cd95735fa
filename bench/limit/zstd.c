// Decompresses frames.
#include <zstd.h>

#include "driver.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static char plain[1 << 16];
  ZSTD_decompress(plain, sizeof plain, data, size);
  return 0;
}
