#include <braid/emulator/kernel/files/waiting.hpp>

#include <linux/magic.h>
#include <sys/socket.h>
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

// A terminal, or a pipe that has a name, may get ready with no help from the guest. A socket that
// is connected or bound has already set the clock free.
bool depends_on_others(pollfd descriptor) {
  struct statfs system{};
  return descriptor.events != 0 && fstatfs(descriptor.fd, &system) == 0 &&
         system.f_type != PIPEFS_MAGIC && system.f_type != SOCKFS_MAGIC &&
         system.f_type != ANON_INODE_FS_MAGIC;
}

Answer block_on(Runtime& runtime, Wait& wait, PollList descriptors) {
  wait.descriptors = std::move(descriptors);
  const Answer answer = runtime.scheduler.block();
  if (answer && std::ranges::any_of(wait.descriptors, depends_on_others))
    runtime.process.clock.run_freely();
  return answer;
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
  Wait& wait = runtime.scheduler.wait(timeout);
  if (mask != 0) wait.mask = load_guest<SignalSet>(mask);
  if (mask != 0 && !wait.mask) return -EFAULT;

  const bool uses_host = !descriptors.empty();
  Answer answer =
      any_ready(runtime, descriptors) ? Answer() : block_on(runtime, wait, std::move(descriptors));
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

bool is_stream(int fd) {
  struct stat file{};
  int type = 0;
  socklen_t size = sizeof type;
  if (fstat(fd, &file) != 0 || !S_ISSOCK(file.st_mode)) return S_ISFIFO(file.st_mode);
  return getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &size) == 0 && type == SOCK_STREAM;
}

std::optional<Duration> socket_timeout(int fd, short events) {
  timeval time{};
  socklen_t size = sizeof time;
  getsockopt(fd, SOL_SOCKET, events == POLLIN ? SO_RCVTIMEO : SO_SNDTIMEO, &time, &size);
  const Duration length =
      std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
  return length != Duration() ? std::optional(length) : std::nullopt;
}

// A descriptor that is open the wrong way never gets ready, and the host has an error for it.
bool blocks(const Syscall& call) {
  const int flags = fcntl(call.int_arg(0), F_GETFL);
  const Arg own_flags = call.entry.message_flags;
  return flags >= 0 && (flags & O_NONBLOCK) == 0 &&
         (flags & O_ACCMODE) != (call.entry.waits_for == POLLIN ? O_WRONLY : O_RDONLY) &&
         (own_flags == no_arg || (call.int_arg(own_flags) & MSG_DONTWAIT) == 0);
}

Result block_for_descriptor(Runtime& runtime, const Syscall& call) {
  const pollfd descriptor{call.int_arg(0), call.entry.waits_for, 0};
  Wait& wait = runtime.scheduler.wait(socket_timeout(descriptor.fd, descriptor.events));
  wait.restarts = !wait.deadline;
  return block_on(runtime, wait, {descriptor}).value_or(-EAGAIN);
}

bool is_ready(const Syscall& call) {
  pollfd descriptor{call.int_arg(0), call.entry.waits_for, 0};
  return ::poll(&descriptor, 1, 0) != 0;
}

std::vector<Buffer> pieces_of(const Syscall& call) {
  std::vector<Buffer> pieces;
  call.each_buffer(INT_MAX, [&](Buffer part) { pieces.push_back(part); });
  return pieces;
}

// A stream that is ready is only sure to have room for PIPE_BUF bytes.
Result write_in_pieces(Runtime& runtime, const Syscall& call, const std::vector<Buffer>& pieces) {
  const int fd = call.int_arg(0);
  const Arg flags = call.entry.message_flags;
  std::uint64_t& done = runtime.scheduler.wait(socket_timeout(fd, POLLOUT)).bytes_done;
  const auto so_far_or = [&](Result failure) {
    return done > 0 ? static_cast<Result>(done) : failure;
  };
  std::uint64_t start = 0;
  for (const Buffer piece : pieces) {
    for (; done < start + piece.size;) {
      if (!is_ready(call)) {
        const Result blocked = block_for_descriptor(runtime, call);
        return runtime.scheduler.current().parked ? blocked : so_far_or(blocked);
      }
      const Buffer rest{piece.address + done - start,
                        std::min<std::uint64_t>(start + piece.size - done, PIPE_BUF)};
      const std::uint64_t size = rest.accessible(PROT_READ);
      if (size == 0) return so_far_or(-EFAULT);
      const ssize_t written = flags == no_arg
                                  ? write(fd, host_bytes(rest.address), size)
                                  : send(fd, host_bytes(rest.address), size, call.int_arg(flags));
      if (written < 0) return so_far_or(-errno);
      done += static_cast<std::uint64_t>(written);
    }
    start += piece.size;
  }
  return so_far_or(0);
}

}  // namespace

Result poll(Runtime& runtime, const Syscall& call) {
  constexpr std::uint32_t most_descriptors = 1 << 20;
  const auto count = static_cast<std::uint32_t>(call.args[1]);
  if (count > most_descriptors) return -EINVAL;
  if (count > 0 && !bridge_can_access(call.args[0], count * sizeof(pollfd), PROT_READ))
    return -EFAULT;
  PollList descriptors(count);
  if (count > 0) std::memcpy(descriptors.data(), host_bytes(call.args[0]), count * sizeof(pollfd));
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
      const auto byte = load_guest<std::uint8_t>(bits + static_cast<Address>(fd / 8));
      if (!byte) return -EFAULT;
      if ((*byte >> fd % 8 & 1) != 0) descriptors.push_back({fd, events[set], 0});
    }
  }
  const Address mask = mask_of(call) != 0 ? load_word(mask_of(call)).value_or(0) : 0;
  return wait_for_any(runtime, call, std::move(descriptors), mask);
}

Result epoll_wait(Runtime& runtime, const Syscall& call) {
  if (call.int_arg(0) < 0) return -EBADF;
  if (call.int_arg(2) <= 0) return -EINVAL;
  return wait_for_any(runtime, call, {{call.int_arg(0), POLLIN, 0}}, mask_of(call));
}

Answer for_descriptor(Runtime& runtime, const Syscall& call) {
  if (runtime.scheduler.host_may_block()) {
    runtime.lifecycle.expect_blocking();
    return std::nullopt;
  }
  const BufferArg& buffer = call.entry.buffer;
  if (buffer.address != no_arg && buffer.holds != BufferArg::Holds::msghdr) {
    if (call.buffer().size == 0) return std::nullopt;
    const bool may_be_long =
        buffer.holds == BufferArg::Holds::iovecs || call.buffer().size > PIPE_BUF;
    if (!buffer.filled && may_be_long && is_stream(call.int_arg(0)) && blocks(call)) {
      const std::vector<Buffer> pieces = pieces_of(call);
      std::uint64_t size = 0;
      for (const Buffer piece : pieces) size += piece.size;
      if (size > PIPE_BUF) return write_in_pieces(runtime, call, pieces);
    }
  }
  if (is_ready(call) || !blocks(call)) return std::nullopt;
  return block_for_descriptor(runtime, call);
}

}  // namespace braid::runtime::waiting
