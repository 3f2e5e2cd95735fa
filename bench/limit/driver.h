// Each driver of bench/limit.py gives one input to one library. It frees all that it takes and
// keeps no state, so that a native loop can call it again.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Larger pictures would let a few inputs take all of a replay's time.
#define MAX_PIXELS (128 * 128)

#ifdef __cplusplus
extern "C" {
#endif

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

#ifdef __cplusplus
}
#endif
