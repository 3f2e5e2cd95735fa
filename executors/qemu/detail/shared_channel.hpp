// Owns the memory that an executor shares with its emulators. It is a System V segment, because the
// emulator can then attach it by number, without a descriptor that the guest could see or close.
#pragma once

#include <braid/executors/detail/shared_segment.hpp>
#include <braid/executors/qemu/protocol.hpp>

namespace braid::detail {

class SharedChannel {
 public:
  explicit SharedChannel(std::size_t input_capacity)
      : input_capacity_(input_capacity), segment_(sizeof(protocol::Channel) + input_capacity) {}

  [[nodiscard]] int id() const { return segment_.id(); }
  [[nodiscard]] std::size_t input_capacity() const { return input_capacity_; }
  protocol::Channel* operator->() const { return segment_.as<protocol::Channel>(); }

 private:
  std::size_t input_capacity_;
  SharedSegment segment_;
};

}  // namespace braid::detail
