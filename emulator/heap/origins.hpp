// Remembers where blocks were allocated and freed. Unwinding the stack each time would be slow, so
// this copies its top, and the executor unwinds only the two copies that a crash needs.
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
  // Samples the stack. Call it at the entry of an allocation function.
  [[nodiscard]] Origin take();

  // Fills in an origin's sample, or only its return address if the sample has been overwritten.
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
