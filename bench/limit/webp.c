// Decodes a picture, lossy or lossless.
#include <webp/decode.h>

#include "driver.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  int width;
  int height;
  if (WebPGetInfo(data, size, &width, &height) && (long)width * height <= MAX_PIXELS) {
    WebPFree(WebPDecodeRGBA(data, size, &width, &height));
  }
  return 0;
}
