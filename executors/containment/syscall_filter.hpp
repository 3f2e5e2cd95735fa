// A seccomp filter for what Landlock leaves open: the network, and changes that outlast a process.
// For a native target it also holds the calls that the fuzzer has to judge.
#pragma once

#include <linux/filter.h>
#include <sys/socket.h>

#include <vector>

#include <braid/base/files.hpp>

namespace braid::executor_support {

// Under the emulator, the runtime looks at each call first. It can tell the target's own files,
// sockets and processes from others, which a filter cannot.
enum class Runs : bool { emulated, natively };

// A native target in a network namespace of its own may have sockets without --allow-network, if
// the filter can hold calls.
enum class Namespace : bool { shared, own };

class SyscallFilter {
 public:
  // A flag of sendmsg that does nothing, and that programs do not use. It marks the message that
  // hands over the listener, since nobody could answer for that one yet.
  static constexpr int never_held = MSG_PROXY;

  SyscallFilter(Runs runs, bool network, Namespace space = Namespace::shared);

  // False if the kernel has no seccomp, and then `enter` does nothing.
  [[nodiscard]] static bool available();

  // A process can have only one supervisor that holds its calls, and some containers are one.
  [[nodiscard]] static bool can_hold_calls();

  // Call this in a child, between fork and exec, after PR_SET_NO_NEW_PRIVS. If the filter holds
  // calls, `listener` becomes the descriptor on which they arrive.
  [[nodiscard]] bool enter(UniqueFd& listener) const;

 private:
  bool holds_calls_;
  std::vector<sock_filter> program_;
};

}  // namespace braid::executor_support
