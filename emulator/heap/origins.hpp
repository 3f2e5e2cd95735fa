// Remembers where blocks were allocated and freed. Unwinding a stack each time would be dear, so
// this copies its top, and the executor unwinds the two copies that a crash needs.
#pragma once

#include <memory>

#include <braid/emulator/guest.hpp>

namespace braid::runtime::heap {

struct Origin {
  Address return_address = 0;  // 0 if there is none.
  std::uint32_t sample = 0;
  bool in_run = false;
};

class Origins {
 public:
  // At the entry of a function.
  [[nodiscard]] Origin take();

  // Of an origin that is too long ago, only the return address is left.
  void recall(Origin origin, protocol::StackSample& sample) const;

  void take_snapshot() { in_run_ = true; }
  void restore() { rings_[1].taken = 0; }

 private:
  static constexpr std::size_t capacity = 1 << 16;

  struct Ring {
    std::unique_ptr<protocol::StackSample[]> samples =
        std::make_unique_for_overwrite<protocol::StackSample[]>(capacity);
    std::uint32_t taken = 0;
  };

  std::array<Ring, 2> rings_;  // For start-up, and for the run.
  bool in_run_ = false;
};

}  // namespace braid::runtime::heap
