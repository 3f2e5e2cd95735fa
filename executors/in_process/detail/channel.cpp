#include <braid/executors/in_process/detail/channel.hpp>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace braid::detail::harness {

void Baton::pass_to(Side side) {
  holder_.store(side, std::memory_order_release);
  syscall(SYS_futex, &holder_, FUTEX_WAKE, 1);
}

bool Baton::await(Side side, const timespec* patience) {
  const Side holder = holder_.load(std::memory_order_acquire);
  if (holder != side) syscall(SYS_futex, &holder_, FUTEX_WAIT, holder, patience);
  return is_with(side);
}

}  // namespace braid::detail::harness
