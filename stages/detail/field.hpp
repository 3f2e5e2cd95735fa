// An unsigned integer stored in an input: one to eight bytes, in either order.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <braid/base/bytes.hpp>

namespace braid {

// The largest value of `size` bytes.
[[nodiscard]] constexpr std::uint64_t mask_of(std::size_t size) {
  return size >= sizeof(std::uint64_t) ? ~std::uint64_t{0} : (std::uint64_t{1} << 8 * size) - 1;
}

// The low `size` bytes of `value`, as a two's complement number.
[[nodiscard]] constexpr std::int64_t sign_extend(std::uint64_t value, std::size_t size) {
  const std::size_t unused = 64 - 8 * size;
  return static_cast<std::int64_t>(value << unused) >> unused;
}

struct Field {
  static constexpr std::size_t largest_size = sizeof(std::uint64_t);

  std::size_t offset = 0;
  std::size_t size = 1;
  std::endian order = std::endian::little;

  [[nodiscard]] std::size_t end() const { return offset + size; }

  // Where the byte of this significance is, counting from the least.
  [[nodiscard]] std::size_t position_of(std::size_t significance) const {
    return order == std::endian::little ? offset + significance : end() - 1 - significance;
  }

  // The field must lie within the bytes.
  [[nodiscard]] std::uint64_t read(ByteView bytes) const {
    std::uint64_t value = 0;
    for (std::size_t index = size; index-- > 0;) value = value << 8 | bytes[position_of(index)];
    return value;
  }

  // Stores as much of the value as fits.
  void write(std::span<std::uint8_t> bytes, std::uint64_t value) const {
    for (std::size_t index = 0; index < size; ++index, value >>= 8) {
      bytes[position_of(index)] = static_cast<std::uint8_t>(value);
    }
  }

  friend bool operator==(const Field&, const Field&) = default;
};

}  // namespace braid
