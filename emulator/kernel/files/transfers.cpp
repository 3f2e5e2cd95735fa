#include <braid/emulator/kernel/files/transfers.hpp>

#include <sys/file.h>
#include <sys/socket.h>

#include <braid/base/files.hpp>
#include <braid/emulator/kernel/files/waiting.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime::transfers {
namespace {

using waiting::block_on;
using waiting::look_again;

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
  wait.subject = descriptor.fd;
  return block_on(runtime, wait, {descriptor}).value_or(-EAGAIN);
}

bool is_ready(int fd, short events) {
  pollfd descriptor{fd, events, 0};
  return ::poll(&descriptor, 1, 0) != 0;
}

bool waits_for_all(const Syscall& call) {
  const Arg flags = call.entry.message_flags;
  return flags != no_arg && (call.int_arg(flags) & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
         call.entry.buffer.filled && call.entry.buffer.holds == BufferArg::Holds::data;
}

Result receive_in_pieces(Runtime& runtime, const Syscall& call) {
  std::uint64_t& done = runtime.scheduler.wait(socket_timeout(call.int_arg(0), POLLIN)).bytes_done;
  Result result = 0;
  do {
    Syscall rest = call;
    rest.args[1] += done;
    rest.args[2] -= done;
    rest.args[call.entry.message_flags] |= MSG_DONTWAIT;
    result = rest.pass_on();
    done += static_cast<std::uint64_t>(std::max<Result>(result, 0));
  } while (result > 0 && done < call.args[2]);
  if (result == -EAGAIN) result = block_for_descriptor(runtime, call);
  return done > 0 && !runtime.scheduler.current().parked ? static_cast<Result>(done) : result;
}

// A stream may have room although poll denies it. A pipe's flags may be shared with another
// process, and then all that is sure is that a pipe which is ready takes PIPE_BUF bytes.
Result write_what_fits(Runtime& runtime, const Syscall& call, ByteView bytes) {
  const int fd = call.int_arg(0);
  const int flags = call.entry.message_flags != no_arg ? call.int_arg(call.entry.message_flags) : 0;
  ssize_t written = send(fd, bytes.data(), bytes.size(), flags | MSG_DONTWAIT);
  if (written >= 0 || errno != ENOTSOCK) return written >= 0 ? written : -errno;
  const bool shared = runtime.process.clock.runs_freely();
  if (shared && !is_ready(fd, POLLOUT)) return -EAGAIN;
  const int status = fcntl(fd, F_GETFL);
  if (!shared) fcntl(fd, F_SETFL, status | O_NONBLOCK);
  written = write(fd, bytes.data(),
                  shared ? std::min<std::size_t>(bytes.size(), PIPE_BUF) : bytes.size());
  const Result result = written >= 0 ? written : -errno;
  if (!shared) fcntl(fd, F_SETFL, status);
  return result;
}

Result write_in_pieces(Runtime& runtime, const Syscall& call) {
  std::uint64_t& done = runtime.scheduler.wait(socket_timeout(call.int_arg(0), POLLOUT)).bytes_done;
  std::uint64_t end = 0;
  Result failure = 0;
  call.each_buffer(INT_MAX, [&](Buffer piece) {
    for (end += piece.size; done < end && failure == 0;) {
      const Buffer rest{piece.address + piece.size - (end - done), end - done};
      const std::uint64_t size = rest.accessible(PROT_READ);
      const Result written =
          size > 0 ? write_what_fits(runtime, call, {host_bytes(rest.address), size}) : -EFAULT;
      failure = std::min<Result>(written, 0);
      done += static_cast<std::uint64_t>(written - failure);
    }
  });
  if (failure == -EAGAIN) failure = block_for_descriptor(runtime, call);
  return done > 0 && !runtime.scheduler.current().parked ? static_cast<Result>(done) : failure;
}

// The first attempt has the ancillary data, and later ones write what it has left of the bytes.
Result send_in_pieces(Runtime& runtime, const Syscall& call) {
  Wait& wait = runtime.scheduler.wait(socket_timeout(call.int_arg(0), POLLOUT));
  if (wait.bytes_done == 0) {
    Syscall at_once = call;
    at_once.args[call.entry.message_flags] |= MSG_DONTWAIT;
    const Result sent = at_once.pass_on();
    if (sent <= 0) return sent == -EAGAIN ? block_for_descriptor(runtime, call) : sent;
    wait.bytes_done = static_cast<std::uint64_t>(sent);
  }
  Syscall rest = call;
  const Buffer vector = load_buffer(call.args[1], 1).value_or(Buffer{});  // Its place in a msghdr.
  rest.args = {call.args[0], vector.address, vector.size, call.args[call.entry.message_flags]};
  rest.entry.buffer.holds = BufferArg::Holds::iovecs;
  rest.entry.message_flags = 3;
  return write_in_pieces(runtime, rest);
}

bool is_long_write(const Syscall& call) {
  std::uint64_t size = 0;
  call.each_buffer(INT_MAX, [&](Buffer piece) { size += piece.size; });
  return size > PIPE_BUF;
}

// Unlike a read, tee takes nothing out of the pipe. It too gives EAGAIN only if there is a writer.
bool has_met_writer(int fd) {
  std::array<int, 2> ends{};
  if (is_ready(fd, POLLIN) || pipe(ends.data()) != 0) return true;
  const UniqueFd reader(ends[0]);
  const UniqueFd writer(ends[1]);
  return tee(fd, writer.get(), 1, SPLICE_F_NONBLOCK) != 0;
}

// Turns a descriptor that only stands for the pipe into a writer, if the pipe has a reader.
bool has_met_reader(int fd, int flags) {
  const std::string name = "/proc/self/fd/" + std::to_string(fd);
  const UniqueFd writer(open(name.c_str(), O_WRONLY | O_NONBLOCK));
  return writer && dup3(writer.get(), fd, flags & O_CLOEXEC) == fd;
}

// The wait holds the pipe, whose name may be gone by the time that its other end has been opened.
Result await_other_end(Runtime& runtime, int flags) {
  int& fd = runtime.scheduler.wait().held;
  const bool writes = (flags & O_ACCMODE) == O_WRONLY;
  if (!(writes ? has_met_reader(fd, flags) : has_met_writer(fd))) return look_again(runtime);
  fcntl(fd, F_SETFL, flags);
  return std::exchange(fd, -1);
}

// This open may be what they wait for, and its descriptor may soon be closed again.
void let_waiting_openers_look(Scheduler& scheduler) {
  for (Thread& thread : scheduler.threads()) {
    if (!thread.wait || thread.wait->held < 0 || !thread.wait->looks_again) continue;
    thread.parked = false;
    scheduler.end_turn();
  }
}

}  // namespace

Result flock(Runtime& runtime, const Syscall& call) {
  if ((call.int_arg(1) & LOCK_NB) != 0 || runtime.scheduler.is_alone())
    return runtime.files.call(call);
  Syscall at_once = call;
  at_once.args[1] |= LOCK_NB;
  const Result result = runtime.files.call(at_once);
  return result == -EWOULDBLOCK ? look_again(runtime) : result;
}

Result lock_description(Runtime& runtime, const Syscall& call) {
  if (runtime.scheduler.is_alone()) return runtime.files.call(call);
  Syscall at_once = call;
  at_once.args[1] = F_OFD_SETLK;
  const Result result = runtime.files.call(at_once);
  return result == -EAGAIN || result == -EACCES ? look_again(runtime) : result;
}

Answer open_named_pipe(Runtime& runtime, const Syscall& call) {
  const int flags = call.open_flags();
  const std::optional<Wait>& wait = runtime.scheduler.current().wait;
  if (wait && wait->held >= 0) return await_other_end(runtime, flags);
  let_waiting_openers_look(runtime.scheduler);

  PathAt path = call.path();
  if (runtime.scheduler.is_alone() || call.entry.open_flags == no_arg || path.name == nullptr ||
      (flags & (O_NONBLOCK | O_PATH | O_RDWR)) != 0) {
    return std::nullopt;
  }
  const std::string moved = call.use().any() ? runtime.files.on_host(path) : "";
  if (!moved.empty()) path = {AT_FDCWD, moved.c_str()};
  struct stat file{};
  if (fstatat(path.directory, path.name, &file, 0) != 0 || !S_ISFIFO(file.st_mode))
    return std::nullopt;

  Syscall at_once = call;
  at_once.args[call.entry.open_flags] |= O_NONBLOCK;
  const Result opened = runtime.files.call(at_once);
  if (failed(opened) && opened != -ENXIO) return opened;
  const int fd = failed(opened) ? openat(path.directory, path.name, O_PATH | O_CLOEXEC)
                                : static_cast<int>(opened);
  if (fd < 0) return -errno;
  runtime.scheduler.wait().held = fd;
  return await_other_end(runtime, flags);
}

Result copy(Runtime& runtime, const Syscall& call) {
  // The host would drop output that is to be kept. Programs fall back on write after this error.
  if (runtime.files.served().is_kept(call.int_arg(call.entry.grown))) return -EINVAL;
  if (runtime.scheduler.is_alone()) return runtime.files.call(call);
  runtime.files.make_real();
  const auto [first, second] = call.entry.files;
  const int to = call.int_arg(call.entry.grown);
  const int from = call.int_arg(call.entry.grown == first ? second : first);
  for (const pollfd end : {pollfd{from, POLLIN, 0}, pollfd{to, POLLOUT, 0}}) {
    if (is_ready(end.fd, end.events) || (fcntl(end.fd, F_GETFL) & O_NONBLOCK) != 0) continue;
    if (!runtime.process.origins.is_inherited(end.fd))
      return *block_on(runtime, runtime.scheduler.wait(), {end});
  }
  Syscall shorter = call;
  if (is_stream(to))
    shorter.args[call.entry.count] = std::min<std::uint64_t>(call.args[call.entry.count], PIPE_BUF);
  return runtime.files.call(shorter);
}

// The fuzzer's own pipes, for --show-output, are emptied whatever the guest's threads do.
Answer for_descriptor(Runtime& runtime, const Syscall& call) {
  const int fd = call.int_arg(0);
  if (runtime.files.is_regular(fd)) return std::nullopt;
  if (runtime.scheduler.host_may_block()) {
    runtime.lifecycle.expect_blocking();
    return std::nullopt;
  }
  const BufferArg& buffer = call.entry.buffer;
  const bool has_bytes = buffer.address != no_arg && buffer.holds != BufferArg::Holds::msghdr;
  if (has_bytes && call.buffer().size == 0) return std::nullopt;
  const bool writes = has_bytes && !buffer.filled;
  const bool ready = is_ready(fd, call.entry.waits_for);
  const bool sends_message = buffer.holds == BufferArg::Holds::msghdr && !buffer.filled;
  const bool may_stop_short =
      (writes && is_long_write(call)) || sends_message || waits_for_all(call);
  if ((ready && !(may_stop_short && is_stream(fd))) || !blocks(call) ||
      runtime.process.origins.is_inherited(fd)) {
    return std::nullopt;
  }
  if (!is_stream(fd)) return block_for_descriptor(runtime, call);
  if (writes) return write_in_pieces(runtime, call);
  if (sends_message) return send_in_pieces(runtime, call);
  return waits_for_all(call) ? receive_in_pieces(runtime, call)
                             : block_for_descriptor(runtime, call);
}

}  // namespace braid::runtime::transfers
