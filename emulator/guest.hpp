// The guest's memory, as the runtime sees it.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <concepts>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/emulator/bridge/abi.h>
#include <braid/emulator/bridge/bridge.h>
#include <braid/emulator/bridge/constants.h>
#include <braid/emulator/hooks.h>
#include <braid/emulator/protocol/protocol.hpp>

namespace braid::runtime {

using Address = std::uint64_t;

// What a system call returns: minus an errno for a failure.
using Result = std::int64_t;

// Nothing, if the runtime leaves the call to the kernel.
using Answer = std::optional<Result>;

inline constexpr Address page_size = 4096;

constexpr Address page_floor(Address address) { return address & ~(page_size - 1); }
constexpr Address page_ceiling(Address address) { return page_floor(address + page_size - 1); }
constexpr bool failed(Result result) { return result < 0 && result > -4096; }

// Half open, and aligned to pages.
struct Pages {
  Address start = 0;
  Address end = 0;

  static Pages covering(Address address, std::uint64_t size) {
    return {page_floor(address), page_ceiling(address + size)};
  }

  [[nodiscard]] bool empty() const { return start >= end; }
  [[nodiscard]] std::uint64_t size() const { return empty() ? 0 : end - start; }
  [[nodiscard]] bool contains(Address address) const { return address >= start && address < end; }
  [[nodiscard]] Pages operator&(Pages other) const {
    return {std::max(start, other.start), std::min(end, other.end)};
  }
};

struct Region : Pages {
  int protection = 0;
};

// In ascending order.
inline std::vector<Region> guest_regions() {
  std::vector<Region> regions;
  bridge_each_region(&regions, [](void* list, Address start, Address end, int protection) {
    static_cast<std::vector<Region>*>(list)->push_back({{start, end}, protection});
  });
  return regions;
}

inline std::uint8_t* host_bytes(Address address) {
  return static_cast<std::uint8_t*>(bridge_host_address(address));
}

ByteView bytes_in(const auto& value) {
  return {reinterpret_cast<const std::uint8_t*>(&value), sizeof value};
}

// guest_order converts between the host's byte order and the guest's, in either direction.

template <std::integral T>
[[nodiscard]] T guest_order(T value) {
  if (!bridge_big_endian) return value;
  auto bytes = std::bit_cast<std::array<std::uint8_t, sizeof value>>(value);
  std::ranges::reverse(bytes);
  return std::bit_cast<T>(bytes);
}

template <std::integral T, std::size_t Size>
[[nodiscard]] std::array<T, Size> guest_order(std::array<T, Size> values) {
  for (T& value : values) value = guest_order(value);
  return values;
}

// For a structure that has one layout on every CPU. Only the given fields are converted.
template <class Structure, class First, class... Rest>
[[nodiscard]] Structure guest_order(Structure value, First Structure::* first,
                                    Rest Structure::*... rest) {
  value.*first = guest_order(value.*first);
  ((value.*rest = guest_order(value.*rest)), ...);
  return value;
}

// An integer as the guest would hold it in so many bytes.
class GuestWord {
 public:
  explicit GuestWord(std::uint64_t value, std::size_t size = bridge_word_size)
      : value_(guest_order(value)), size_(size) {}

  [[nodiscard]] ByteView bytes() const {
    return bridge_big_endian ? bytes_in(value_).last(size_) : bytes_in(value_).first(size_);
  }

 private:
  std::uint64_t value_;
  std::size_t size_;
};

// These fail, as the kernel would, if the guest cannot itself read or write that memory.

[[nodiscard]] inline bool write_guest(Address address, ByteView bytes) {
  if (!bridge_can_access(address, bytes.size(), PROT_WRITE)) return false;
  std::ranges::copy(bytes, host_bytes(address));
  return true;
}

// These two take an integer, or an array of integers.
template <class T>
[[nodiscard]] bool store_guest(Address address, const T& value) {
  return write_guest(address, bytes_in(guest_order(value)));
}

template <class T>
[[nodiscard]] std::optional<T> load_guest(Address address) {
  if (!bridge_can_access(address, sizeof(T), PROT_READ)) return std::nullopt;
  T value;
  std::memcpy(&value, host_bytes(address), sizeof value);
  return guest_order(value);
}

// A pointer or a size.
[[nodiscard]] inline bool store_word(Address address, std::uint64_t value) {
  return write_guest(address, GuestWord(value).bytes());
}

[[nodiscard]] inline std::optional<std::uint64_t> load_word(Address address) {
  if (bridge_word_size == sizeof(std::uint64_t)) return load_guest<std::uint64_t>(address);
  return load_guest<std::uint32_t>(address);
}

struct Buffer {
  Address address;
  std::uint64_t size;

  // Otherwise Linux refuses it at once.
  [[nodiscard]] bool in_user_space() const {
    constexpr Address end = Address{1} << 47;
    return address <= end && size <= end - address;
  }

  // How many of its bytes come before the first that the guest cannot read, or write.
  [[nodiscard]] std::uint64_t accessible(int protection) const {
    return bridge_accessible(address, size, protection);
  }
};

// For a destination that is still all zeros. Pages that the guest never touched stay untouched.
inline void copy_to_new_pages(Address to, Address from, std::uint64_t size) {
  static constexpr std::array<std::uint8_t, page_size> zeros{};
  for (std::uint64_t done = 0; done < size; done += page_size) {
    const std::uint64_t part = std::min(page_size, size - done);
    const std::uint8_t* const source = host_bytes(from + done);
    if (std::memcmp(source, zeros.data(), part) != 0)
      std::memcpy(host_bytes(to + done), source, part);
  }
}

// One of an array of iovec.
[[nodiscard]] inline std::optional<Buffer> load_buffer(Address array, std::uint64_t index) {
  const auto address = load_word(array + 2 * index * bridge_word_size);
  const auto size = load_word(array + (2 * index + 1) * bridge_word_size);
  return address && size ? std::optional(Buffer{*address, *size}) : std::nullopt;
}

// Holds the lock under which QEMU maps memory and translates code.
struct MemoryLock {
  MemoryLock() { bridge_lock_memory(); }
  ~MemoryLock() { bridge_unlock_memory(); }
  MemoryLock(const MemoryLock&) = delete;
  MemoryLock& operator=(const MemoryLock&) = delete;
};

}  // namespace braid::runtime
