// Decodes a picture. The library reports an error with a longjmp.
#include <setjmp.h>
#include <stdio.h>

#include "driver.h"

// This one needs stdio.h before it.
#include <jpeglib.h>

static void give_up(j_common_ptr decoder) { longjmp(*(jmp_buf*)decoder->client_data, 1); }
static void ignore(j_common_ptr decoder) { (void)decoder; }

static void decode(j_decompress_ptr decoder) {
  jpeg_read_header(decoder, TRUE);
  if ((long)decoder->image_width * decoder->image_height > MAX_PIXELS) return;
  jpeg_start_decompress(decoder);
  JSAMPARRAY row = decoder->mem->alloc_sarray(
      (j_common_ptr)decoder, JPOOL_IMAGE, decoder->output_width * decoder->output_components, 1);
  while (decoder->output_scanline < decoder->output_height) jpeg_read_scanlines(decoder, row, 1);
  jpeg_finish_decompress(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  jmp_buf failure;
  struct jpeg_error_mgr errors;
  struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&errors), .client_data = &failure};
  errors.error_exit = give_up;
  errors.output_message = ignore;
  if (setjmp(failure) == 0) {
    jpeg_create_decompress(&decoder);
    jpeg_mem_src(&decoder, data, size);
    decode(&decoder);
  }
  jpeg_destroy_decompress(&decoder);
  return 0;
}
