#include <braid/emulator/kernel/files/waiting.hpp>

#include <linux/magic.h>
#include <sys/vfs.h>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime::waiting {
namespace {

using Unit = TimeoutArg::Unit;
using PollList = std::vector<pollfd>;

bool any_ready(Runtime& runtime, PollList& descriptors) {
  if (descriptors.empty()) return false;
  runtime.files.make_real();
  return ::poll(descriptors.data(), descriptors.size(), 0) > 0;
}

// Whether it may get ready with no help from the guest, as a terminal or a named pipe may. An epoll
// set is one of the anonymous files, and may hold a socket.
bool depends_on_others(const ProcessState& process, pollfd descriptor) {
  struct statfs system{};
  if (descriptor.events == 0 || fstatfs(descriptor.fd, &system) != 0) return false;
  const bool may_be_connected =
      system.f_type == SOCKFS_MAGIC || system.f_type == ANON_INODE_FS_MAGIC;
  return may_be_connected ? process.has_connections : system.f_type != PIPEFS_MAGIC;
}

TimeFormat format_of(const Syscall& call) {
  return call.entry.timeout.unit == Unit::timeval ? TimeFormat::timeval()
                                                  : TimeFormat::timespec(call);
}

// Waits until one of the descriptors is ready, and then has the host say which, with no timeout.
// `mask` is the address of the call's signal mask, or 0.
Result wait_for_any(Runtime& runtime, const Syscall& call, PollList descriptors, Address mask) {
  const auto [arg, unit] = call.entry.timeout;
  std::optional<Duration> timeout;
  if (unit != Unit::milliseconds) {
    if (const Result failure = format_of(call).load_if_given(call.args[arg], timeout))
      return failure;
  } else if (call.int_arg(arg) >= 0) {
    timeout = std::chrono::milliseconds(call.int_arg(arg));
  }
  const bool uses_host = !descriptors.empty();
  const bool is_ready = any_ready(runtime, descriptors);
  if (uses_host && !is_ready && timeout == Duration()) {
    timeout = runtime.sockets.found_nothing(descriptors);
  }
  Wait& wait = runtime.scheduler.wait(timeout);
  if (mask != 0) wait.mask = load_signals(mask);
  if (mask != 0 && !wait.mask) return -EFAULT;

  Answer answer = is_ready ? Answer() : block_on(runtime, wait, std::move(descriptors));
  if (answer == bridge_restart) return bridge_restart;
  if (!answer) {
    Syscall at_once = call;
    at_once.args[arg] = 0;
    if (unit != Unit::milliseconds) at_once.substitute(arg, bytes_in(timespec{}));
    if (call.entry.signal_mask != no_arg) at_once.args[call.entry.signal_mask] = 0;
    answer = uses_host ? at_once.pass_on() : 0;
  }
  if (unit != Unit::milliseconds && answer != bridge_restart) {
    std::ignore = format_of(call).store_if_wanted(call.args[arg], runtime.scheduler.time_left());
  }
  return *answer;
}

Address mask_of(const Syscall& call) {
  return call.entry.signal_mask != no_arg ? call.args[call.entry.signal_mask] : 0;
}

}  // namespace

Answer block_on(Runtime& runtime, Wait& wait, PollList descriptors) {
  wait.descriptors = std::move(descriptors);
  const Answer answer = runtime.scheduler.block();
  for (const pollfd each : wait.descriptors) {
    if (answer && depends_on_others(runtime.process, each)) runtime.process.clock.run_freely();
  }
  return answer;
}

Result look_again(Runtime& runtime) {
  Wait& wait = runtime.scheduler.wait();
  wait.restarts = wait.looks_again = true;
  return *runtime.scheduler.block();
}

Result poll(Runtime& runtime, const Syscall& call) {
  constexpr std::uint32_t most_descriptors = 1 << 20;
  const auto count = static_cast<std::uint32_t>(call.args[1]);
  if (count > most_descriptors) return -EINVAL;
  if (count > 0 && !bridge_can_access(call.args[0], count * sizeof(pollfd), PROT_READ))
    return -EFAULT;
  PollList descriptors(count);
  if (count > 0) std::memcpy(descriptors.data(), host_bytes(call.args[0]), count * sizeof(pollfd));
  for (pollfd& each : descriptors) each = guest_order(each, &pollfd::fd, &pollfd::events);
  return wait_for_any(runtime, call, std::move(descriptors), mask_of(call));
}

// The mask of pselect6 is behind one more pointer.
Result select(Runtime& runtime, const Syscall& call) {
  // i386's first form of the call has its arguments in memory.
  if (call.narrow && call.name() == "select") return runtime.files.call(call);
  if (call.int_arg(0) < 0) return -EINVAL;
  constexpr std::array<short, 3> events = {POLLIN, POLLOUT, POLLPRI};
  PollList descriptors;
  for (std::size_t set = 0; set < events.size(); ++set) {
    const Address bits = call.args[1 + set];
    for (int fd = 0; bits != 0 && fd < std::min(call.int_arg(0), FD_SETSIZE); ++fd) {
      const auto word = load_guest<std::uint32_t>(bits + static_cast<Address>(fd / 32 * 4));
      if (!word) return -EFAULT;
      if ((*word >> fd % 32 & 1) != 0) descriptors.push_back({fd, events[set], 0});
    }
  }
  const Address mask = mask_of(call) != 0 ? load_word(mask_of(call)).value_or(0) : 0;
  return wait_for_any(runtime, call, std::move(descriptors), mask);
}

Result epoll_wait(Runtime& runtime, const Syscall& call) {
  if (call.int_arg(0) < 0) return -EBADF;
  if (call.int_arg(2) <= 0) return -EINVAL;
  const Result result = wait_for_any(runtime, call, {{call.int_arg(0), POLLIN, 0}}, mask_of(call));
  if (std::optional<Wait>& wait = runtime.scheduler.current().wait) wait->subject = call.int_arg(0);
  return result;
}

}  // namespace braid::runtime::waiting
