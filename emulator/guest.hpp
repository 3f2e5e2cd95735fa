// The guest's memory, as the runtime sees it.
#pragma once

#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/emulator/bridge/abi.h>
#include <braid/emulator/bridge/bridge.h>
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

// These fail, as the kernel would, if the guest cannot itself read or write that memory.

[[nodiscard]] inline bool write_guest(Address address, ByteView bytes) {
  if (!bridge_can_access(address, bytes.size(), PROT_WRITE)) return false;
  std::ranges::copy(bytes, host_bytes(address));
  return true;
}

template <class T>
[[nodiscard]] bool store_guest(Address address, const T& value) {
  return write_guest(address, bytes_in(value));
}

template <class T>
[[nodiscard]] std::optional<T> load_guest(Address address) {
  if (!bridge_can_access(address, sizeof(T), PROT_READ)) return std::nullopt;
  T value;
  std::memcpy(&value, host_bytes(address), sizeof value);
  return value;
}

// A pointer or a size.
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
