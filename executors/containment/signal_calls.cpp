#include <braid/executors/containment/signal_calls.hpp>

#include <fcntl.h>

#include <csignal>

#include <climits>

namespace braid::executor_support {
namespace {

// Returns the recipient in the form that kill takes: a process or thread, or minus a group.
std::optional<int> recipient_of(const HeldCall& call) {
  if (call.name() == "ioctl") return call.int_at(call.arg(2));
  if (!call.name().starts_with("fcntl")) return call.int_arg(0);
  if (call.int_arg(1) == F_SETOWN) return call.int_arg(2);
  const auto type = call.int_at(call.arg(2) + offsetof(f_owner_ex, type));
  const auto id = call.int_at(call.arg(2) + offsetof(f_owner_ex, pid));
  if (!type || !id || *id < 0) return std::nullopt;
  return *type == F_OWNER_PGRP ? -*id : *id;
}

}  // namespace

bool directs_signal(const HeldCall& call) {
  const std::string_view name = call.name();
  return name.ends_with("kill") || name.ends_with("sigqueueinfo") || name.starts_with("fcntl") ||
         name == "ioctl";
}

Verdict keep_signal_within(pid_t group, const HeldCall& call) {
  const std::optional<int> recipient = recipient_of(call);
  if (!recipient || *recipient == -1 || *recipient == INT_MIN) return -EPERM;
  if (*recipient == 0 || (*recipient > 0 ? getpgid(*recipient) : -*recipient) == group) return {};
  return kill(*recipient, 0) != 0 && errno == ESRCH ? -ESRCH : -EPERM;
}

}  // namespace braid::executor_support
