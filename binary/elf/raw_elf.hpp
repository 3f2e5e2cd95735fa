// Reads the bytes of a little-endian ELF file without a library, which the emulator does not link.
// What is out of bounds is taken to be absent.
#pragma once

#include <string_view>

#include <braid/base/bytes.hpp>

namespace braid::detail {

// The little-endian number of `size` bytes at `position`, or 0 if they are not all there.
[[nodiscard]] std::uint64_t number_in(ByteView bytes, std::uint64_t position, std::size_t size);

// The string that starts at `position`, without its zero.
[[nodiscard]] std::string_view string_in(ByteView bytes, std::uint64_t position);

struct RawSection {
  std::uint64_t address = 0;
  ByteView bytes;
};

[[nodiscard]] RawSection raw_section(ByteView file, std::string_view name);

}  // namespace braid::detail
