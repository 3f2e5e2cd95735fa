// What a harness defines, under libFuzzer's names.
#pragma once

#include <algorithm>
#include <memory>

#include <braid/framework/bytes.hpp>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
extern "C" [[gnu::weak]] int LLVMFuzzerInitialize(int* argc, char*** argv);
// NOLINTEND(readability-identifier-naming)

namespace braid::detail::harness {

inline void initialise(int argc, char** argv) {
  if (LLVMFuzzerInitialize != nullptr) LLVMFuzzerInitialize(&argc, &argv);
}

// On a copy of just that size, so that a sanitizer sees any access beyond it.
inline int test_one(ByteView input) {
  const auto copy = std::make_unique_for_overwrite<std::uint8_t[]>(input.size());
  std::ranges::copy(input, copy.get());
  return LLVMFuzzerTestOneInput(copy.get(), input.size());
}

}  // namespace braid::detail::harness
