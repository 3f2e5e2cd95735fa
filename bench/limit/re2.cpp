// Compiles the first line as a regular expression, and searches the rest with it.
#include <re2/re2.h>

#include "driver.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const re2::StringPiece input(reinterpret_cast<const char*>(data), size);
  const size_t end = std::min(input.find('\n'), size);
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(1 << 16);
  const RE2 pattern(input.substr(0, end), options);
  re2::StringPiece match;
  if (pattern.ok()) pattern.Match(input, end, size, RE2::UNANCHORED, &match, 1);
  return 0;
}
