// The guest's memory and system calls, as the runtime sees them.
#pragma once

#include <sys/mman.h>
#include <syscall_numbers.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include <braid/executors/qemu/protocol.hpp>
#include <braid/executors/qemu/runtime/bridge/bridge.h>
#include <braid/executors/qemu/runtime/hooks.h>
#include <braid/framework/bytes.hpp>

namespace braid::runtime {

namespace protocol = detail::protocol;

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

struct Syscall {
  int number;
  std::array<std::uint64_t, 6> args;

  [[nodiscard]] int int_arg(std::size_t index) const { return static_cast<int>(args[index]); }

  // Points an argument at other bytes, which are put in free space on the caller's stack: the
  // guest's own may be read-only, or shared with another thread.
  void substitute(std::size_t index, ByteView bytes) {
    constexpr Address past_red_zone = 256;
    const Address copy = (bridge_stack_pointer() - past_red_zone - bytes.size()) & ~Address{15};
    if (write_guest(copy, bytes)) args[index] = copy;
  }

  // Has QEMU make the call.
  [[nodiscard]] Result pass_on() const { return braid_export_syscall(number, args.data()); }
};

// Holds the lock under which QEMU maps memory and translates code.
struct MemoryLock {
  MemoryLock() { bridge_lock_memory(); }
  ~MemoryLock() { bridge_unlock_memory(); }
  MemoryLock(const MemoryLock&) = delete;
  MemoryLock& operator=(const MemoryLock&) = delete;
};

}  // namespace braid::runtime
