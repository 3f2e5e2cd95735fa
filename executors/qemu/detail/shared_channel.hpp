// Owns the memory that an executor shares with its emulators. It is a System V segment, because the
// emulator can then attach it by number, without a descriptor that the guest could see or close.
#pragma once

#include <braid/executors/qemu/protocol.hpp>

namespace braid::detail {

class SharedChannel {
 public:
  explicit SharedChannel(std::size_t input_capacity);
  ~SharedChannel();
  SharedChannel(const SharedChannel&) = delete;
  SharedChannel& operator=(const SharedChannel&) = delete;

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] std::size_t input_capacity() const { return input_capacity_; }
  protocol::Channel* operator->() const { return channel_; }

 private:
  std::size_t input_capacity_;
  int id_;
  protocol::Channel* channel_;
};

}  // namespace braid::detail
