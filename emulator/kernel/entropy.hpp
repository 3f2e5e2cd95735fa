// The guest's randomness. It is a value, so each run starts from the same one.
#pragma once

#include <braid/base/random.hpp>
#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

class Entropy {
 public:
  Result getrandom(const Syscall& call) { return fill(call.args[0], call.args[1]); }

  Result fill(Address address, std::uint64_t size) {
    if (size == 0) return 0;
    size = Buffer{address, std::min(size, largest_request)}.accessible(PROT_WRITE);
    if (size == 0 || !bridge_can_access(address, size, PROT_WRITE)) return -EFAULT;
    std::generate_n(host_bytes(address), size, [this] { return random_.byte(); });
    return static_cast<Result>(size);
  }

  // Parent and child each call it, so that they do not go on to draw the same numbers.
  void diverge(bool is_child) { random_ = Random(random_.next() + (is_child ? 1 : 0)); }

 private:
  static constexpr std::uint64_t largest_request = (1 << 25) - 1;  // The kernel's.

  Random random_{0};
};

}  // namespace braid::runtime
