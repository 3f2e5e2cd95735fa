#include <braid/emulator/kernel/files/waiting.hpp>

#include <bit>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime::waiting {
namespace {

using Unit = TimeoutArg::Unit;
using PollList = std::vector<pollfd>;

TimeFormat format_of(const Syscall& call) {
  return call.entry.timeout.unit == Unit::timeval ? TimeFormat::timeval()
                                                  : TimeFormat::timespec(call);
}

// Waits until one of the descriptors is ready, and then says which: through report(PollList) if
// they are still virtual, and otherwise by having the host make the call with no timeout. `mask` is
// the address of the call's signal mask, or 0.
Result wait_for_any(Runtime& runtime, const Syscall& call, PollList descriptors, Address mask,
                    auto&& report) {
  const auto [arg, unit] = call.entry.timeout;
  std::optional<Duration> timeout;
  if (unit != Unit::milliseconds) {
    if (const Result failure = format_of(call).load_if_given(call.args[arg], timeout))
      return failure;
  } else if (call.int_arg(arg) >= 0) {
    timeout = std::chrono::milliseconds(call.int_arg(arg));
  }
  const bool has_any = !descriptors.empty();
  const bool is_ready = has_any && runtime.files.poll(descriptors);
  if (has_any && !is_ready && timeout == Duration()) {
    timeout = runtime.sockets.found_nothing(descriptors);
  }
  Wait& wait = runtime.scheduler.wait(timeout);
  if (mask != 0) wait.mask = load_signals(mask);
  if (mask != 0 && !wait.mask) return -EFAULT;

  Answer answer = is_ready ? Answer() : block_on(runtime, wait, descriptors);
  if (answer == bridge_restart) return bridge_restart;
  if (!answer && !has_any) answer = 0;
  if (!answer && !runtime.files.are_real()) answer = report(descriptors);
  if (!answer) {
    runtime.files.make_real();
    Syscall at_once = call;
    at_once.args[arg] = 0;
    if (unit != Unit::milliseconds) at_once.substitute(arg, bytes_in(timespec{}));
    if (call.entry.signal_mask != no_arg) at_once.args[call.entry.signal_mask] = 0;
    answer = at_once.pass_on();
  }
  if (unit != Unit::milliseconds && answer != bridge_restart) {
    std::ignore = format_of(call).store_if_wanted(call.args[arg], runtime.scheduler.time_left());
  }
  return *answer;
}

// The sets of select, in the order of its arguments.
struct SelectSet {
  short asks;
  short reports;
};
constexpr std::array<SelectSet, 3> select_sets = {
    {{POLLIN, POLLIN | POLLHUP | POLLERR}, {POLLOUT, POLLOUT | POLLERR}, {POLLPRI, POLLPRI}}};

// It calls visit(SelectSet, Address word, int first_descriptor) until that returns false.
bool each_word_of_sets(const Syscall& call, auto&& visit) {
  const int bits = 8 * static_cast<int>(bridge_word_size);
  for (std::size_t index = 0; index < select_sets.size(); ++index) {
    const Address set = call.args[1 + index];
    for (int first = 0; set != 0 && first < std::min(call.int_arg(0), FD_SETSIZE); first += bits) {
      if (!visit(select_sets[index], set + static_cast<Address>(first / 8), first)) return false;
    }
  }
  return true;
}

Answer report_to_select(const Syscall& call, const PollList& descriptors) {
  if (call.int_arg(0) > FD_SETSIZE) return std::nullopt;
  Result ready = 0;
  const bool stored = each_word_of_sets(call, [&](SelectSet set, Address place, int first) {
    std::uint64_t word = 0;
    for (const pollfd each : descriptors) {
      const auto bit = static_cast<unsigned>(each.fd - first);
      if (each.events == set.asks && (each.revents & set.reports) != 0 &&
          bit < 8U * bridge_word_size)
        word |= std::uint64_t{1} << bit;
    }
    ready += std::popcount(word);
    return store_word(place, word);
  });
  return stored ? ready : -EFAULT;
}

Answer report_to_poll(const Syscall& call, const PollList& descriptors) {
  Address place = call.args[0] + offsetof(pollfd, revents);
  for (const pollfd each : descriptors) {
    if (!store_guest(std::exchange(place, place + sizeof each), each.revents)) return -EFAULT;
  }
  return std::ranges::count_if(descriptors, [](pollfd each) { return each.revents != 0; });
}

Address mask_of(const Syscall& call) {
  return call.entry.signal_mask != no_arg ? call.args[call.entry.signal_mask] : 0;
}

}  // namespace

Answer block_on(Runtime& runtime, Wait& wait, PollList descriptors) {
  wait.descriptors = std::move(descriptors);
  const Answer answer = runtime.scheduler.block();
  if (!answer || !runtime.files.are_real()) return answer;
  for (const pollfd each : wait.descriptors) {
    if (each.events != 0 && depends_on_others(each.fd, runtime.process.has_connections))
      runtime.process.clock.run_freely();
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
  return wait_for_any(runtime, call, std::move(descriptors), mask_of(call),
                      std::bind_front(report_to_poll, std::cref(call)));
}

// The mask of pselect6 is behind one more pointer.
Result select(Runtime& runtime, const Syscall& call) {
  // i386's first form of the call has its arguments in memory.
  if (call.narrow && call.name() == "select") return runtime.files.call(call);
  if (call.int_arg(0) < 0) return -EINVAL;
  PollList descriptors;
  const bool loaded = each_word_of_sets(call, [&](SelectSet set, Address place, int first) {
    const std::optional<std::uint64_t> word = load_word(place);
    for (std::uint64_t rest = word.value_or(0); rest != 0; rest &= rest - 1) {
      const int fd = first + std::countr_zero(rest);
      if (fd < call.int_arg(0)) descriptors.push_back({fd, set.asks, 0});
    }
    return word.has_value();
  });
  if (!loaded) return -EFAULT;
  const Address mask = mask_of(call) != 0 ? load_word(mask_of(call)).value_or(0) : 0;
  return wait_for_any(runtime, call, std::move(descriptors), mask,
                      std::bind_front(report_to_select, std::cref(call)));
}

Result epoll_wait(Runtime& runtime, const Syscall& call) {
  if (call.int_arg(0) < 0) return -EBADF;
  if (call.int_arg(2) <= 0) return -EINVAL;
  const Result result = wait_for_any(
      runtime, call, {{call.int_arg(0), POLLIN, 0}}, mask_of(call),
      [&](const PollList& /*set*/) { return runtime.files.objects().epoll_wait(call); });
  if (std::optional<Wait>& wait = runtime.scheduler.current().wait) wait->subject = call.int_arg(0);
  return result;
}

}  // namespace braid::runtime::waiting
