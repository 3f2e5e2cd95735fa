// Decodes sound to floats. An input is packets, each after a byte that gives its length.
#include <opus/opus.h>

#include "driver.h"

enum { rate = 48000, channels = 2, max_samples = rate / 25, max_packets = 4 };

// Making a decoder runs `cpuid`, which in a virtual machine would take most of the loop's time.
static OpusDecoder* decoder;
__attribute__((constructor)) static void make_decoder(void) {
  decoder = opus_decoder_create(rate, channels, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static float sound[max_samples * channels];
  opus_decoder_ctl(decoder, OPUS_RESET_STATE);
  for (int packets = 0; packets < max_packets && size > 0 && data[0] < size; ++packets) {
    const int length = data[0];
    if (opus_decode_float(decoder, data + 1, length, sound, max_samples, 0) < 0) break;
    data += 1 + length;
    size -= 1 + length;
  }
  return 0;
}
