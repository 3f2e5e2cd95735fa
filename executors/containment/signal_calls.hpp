// Keeps a native target's signals within its own process group, on kernels where Landlock cannot.
#pragma once

#include <braid/executors/containment/held_call.hpp>

namespace braid::executor_support {

// Whether the call sends a signal, or names the process that a descriptor's signals go to.
[[nodiscard]] bool directs_signal(const HeldCall& call);

[[nodiscard]] Verdict keep_signal_within(pid_t group, const HeldCall& call);

}  // namespace braid::executor_support
