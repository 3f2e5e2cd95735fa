// A number in shared memory that one process raises and another sleeps on.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <ctime>

#include <climits>

namespace braid::protocol {

struct Signal : std::atomic<std::uint32_t> {
  void wake() { syscall(SYS_futex, this, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0); }

  // Returns at once if the value is no longer `seen`, and may return early. The result is 0 or an
  // errno.
  int wait(std::uint32_t seen, const timespec* timeout = nullptr) {
    return syscall(SYS_futex, this, FUTEX_WAIT, seen, timeout, nullptr, 0) == 0 ? 0 : errno;
  }
};

}  // namespace braid::protocol
