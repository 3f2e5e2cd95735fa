// Owns the memory that an executor shares with its emulators. It is a System V segment, because the
// emulator can then attach it by number, without a descriptor that the guest could see or close.
#pragma once

#include <sys/mman.h>

#include <braid/base/process/shared_segment.hpp>
#include <braid/emulator/protocol/protocol.hpp>

namespace braid::detail {

class SharedChannel {
 public:
  explicit SharedChannel(std::size_t input_capacity)
      : input_capacity_(input_capacity), segment_(sizeof(protocol::Channel) + input_capacity) {}

  [[nodiscard]] int id() const { return segment_.id(); }
  [[nodiscard]] std::size_t input_capacity() const { return input_capacity_; }
  protocol::Channel* operator->() const { return segment_.as<protocol::Channel>(); }

  // Back to zeros that take no memory, where the kernel can do that.
  void clear() const {
    void* const start = segment_.as<void>();
    constexpr std::size_t size = sizeof(protocol::Channel);
    if (madvise(start, size, MADV_REMOVE) != 0) std::memset(start, 0, size);
  }

 private:
  std::size_t input_capacity_;
  SharedSegment segment_;
};

}  // namespace braid::detail
