#include <braid/emulator/kernel/sockets/sockets.hpp>

#include <linux/netlink.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <braid/emulator/kernel/sockets/endpoints.hpp>
#include <braid/emulator/kernel/sockets/interfaces.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

using namespace std::chrono_literals;
using Stage = Socket::Stage;

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

// A program that never blocks is made to wait for a moment, or its peer would never get a turn.
constexpr unsigned misses_before_waiting = 64;
constexpr Duration pause_of_spinner = 1ms;

// Puts another open file under the descriptor, with the same flags.
void replace_file(int fd, int with) {
  fcntl(with, F_SETFL, fcntl(fd, F_GETFL));
  dup3(with, fd, (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
}

// -1 unless it is a socket.
int host_option(int fd, int name) {
  int value = -1;
  socklen_t size = sizeof value;
  getsockopt(fd, SOL_SOCKET, name, &value, &size);
  return value;
}

Socket new_socket(int family, int type) {
  return {.family = family, .type = type, .local = SocketAddress::unbound(family)};
}

Socket connection_to(const Socket& listener) {
  return {.family = listener.family,
          .type = listener.type,
          .stage = Stage::connected,
          .local = listener.local,
          .options = listener.options};
}

SocketAddress netlink_address(std::uint32_t number) {
  return SocketAddress::from(bytes_in(sockaddr_nl{AF_NETLINK, 0, Identity::guest_pid + number, 0}));
}

}  // namespace

Sockets::Sockets(Runtime& runtime)
    : runtime_(runtime),
      shared_(*reinterpret_cast<Shared*>(runtime.channel.network.data())),
      doorbells_(runtime),
      table_(shared_.now.table, doorbells_),
      conversation_(runtime, table_, doorbells_, shared_.now.conversation) {
  static_assert(sizeof(Shared) <= sizeof runtime.channel.network);
}

void Sockets::start_program(bool first_emulator) {
  if (!first_emulator) return;
  table_.clear();
  conversation_.start_program();
}

void Sockets::snapshot() {
  conversation_.snapshot();
  shared_.at_snapshot.table.copy_from(shared_.now.table);
  shared_.at_snapshot.conversation = shared_.now.conversation;
}

// The leader is the first of the snapshot's processes to start a run.
void Sockets::start_run(Run& run) {
  misses_ = 0;
  spinner_wakes_at_.reset();
  if (runtime_.tree.leads()) {
    shared_.now.table.copy_from(shared_.at_snapshot.table);
    shared_.now.conversation = shared_.at_snapshot.conversation;
    conversation_.start_run();
  }
  if (take_input()) run.file = run.file.first(0);
}

int Sockets::make_again(doorbell::Name name, std::span<const Bytes> unread) {
  int fd = -1;
  Socket* const socket = table_.find(name);
  if (socket == nullptr) return fd;
  socket->name = doorbell::make(name.number, 0, fd);
  if (socket->name.inode == 0) return -1;
  for (const Bytes& datagram : unread) doorbell::ring_own(fd, socket->name, datagram);
  if (const std::optional<int> how = shutdown_of(name)) ::shutdown(fd, *how);
  return fd;
}

std::optional<int> Sockets::shutdown_of(doorbell::Name name) {
  const Socket* const socket = table_.find(name);
  if (socket == nullptr || (!socket->reading_is_shut && !socket->input.is_closed)) return {};
  return socket->writing_is_shut ? SHUT_RDWR : SHUT_RD;
}

// Several descriptors may lead to it, and only the first attempt succeeds.
void Sockets::name_again(doorbell::Name name, int fd) {
  Socket* const socket = table_.find(name);
  const doorbell::Name given = doorbell::give_name(name.number, fd);
  if (socket != nullptr && given.inode != 0) socket->name = given;
}

bool Sockets::is_input_used_by(const Syscall& call) {
  const Socket* socket = call.entry.model != nullptr ? behind(call.int_arg(0)) : nullptr;
  return socket != nullptr && (socket->input.is_unread || socket->input.is_closed);
}

// A probe has its answer once the target reads its standard input.
bool Sockets::ends_probe(const Syscall& call) {
  const protocol::SocketReport& report = runtime_.channel.control.sockets;
  return report.is_probing && !take_input() && runtime_.files.input().read_by(call);
}

void Sockets::after_call() {
  for (const auto& [address, bytes] : received_) runtime_.tracer.mark_argument(address, bytes);
  received_.clear();
  const Thread& thread = runtime_.scheduler.current();
  if (thread.parked && (!spinner_wakes_at_ || thread.wait->deadline != spinner_wakes_at_))
    misses_ = 0;
  conversation_.note_call(thread);
}

Socket* Sockets::with_data_behind(int fd) {
  Socket* const socket = behind(fd);
  return socket != nullptr && !socket->is_paired ? socket : nullptr;
}

bool Sockets::may_adopt(const SocketAddress& address) const {
  return conversation_.is_at(address, SOCK_STREAM) || conversation_.is_at(address, SOCK_DGRAM);
}

// Takes one of the host's sockets into the model, if the address is the input's.
Socket* Sockets::adopt(int fd, const SocketAddress& address) {
  if (!may_adopt(address)) return nullptr;
  runtime_.files.make_real();
  const Socket like = new_socket(host_option(fd, SO_DOMAIN), host_option(fd, SO_TYPE));
  if (like.family != address.family() || !conversation_.is_at(address, like.type)) return nullptr;
  const UniqueFd made(static_cast<int>(table_.open(like, 0)));
  if (!made) return nullptr;
  replace_file(fd, made.get());
  return table_.behind(fd);
}

// Containment refuses the rest.
Answer Sockets::socket(const Syscall& call) {
  const int family = call.int_arg(0);
  int type = call.int_arg(1) & ~socket_flags;
  const int protocol = call.int_arg(2);
  if (runtime_.config.sockets.are_real) return std::nullopt;
  if (family == AF_NETLINK) {
    if (protocol != NETLINK_ROUTE) return -EPROTONOSUPPORT;
    type = SOCK_DGRAM;
  } else if ((family != AF_INET && family != AF_INET6) ||
             (type != SOCK_STREAM && type != SOCK_DGRAM)) {
    return std::nullopt;
  } else if (protocol != 0 && protocol != (type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP)) {
    return -EPROTONOSUPPORT;
  }
  return table_.open(new_socket(family, type), call.int_arg(1));
}

void Sockets::bind_if_unbound(Socket& socket) {
  if (socket.family == AF_NETLINK) socket.local = netlink_address(socket.name.number);
  if (!socket.local.is_ip() || socket.local.port() != 0) return;
  socket.local = socket.local.with_port(table_.unused_port());
  socket.has_random_port = true;
}

// Any address will do, since a configuration names those of the machine that it was written for.
Answer Sockets::bind(const Syscall& call) {
  const int fd = call.int_arg(0);
  Socket* socket = behind(fd);
  SocketAddress address;
  const Result failure = address.load(call.args[1], call.args[2]);
  if (socket == nullptr) {
    if (failure != 0 || (!take_input() && !conversation_.is_undecided())) return std::nullopt;
    runtime_.files.make_real();
    const int type = host_option(fd, SO_TYPE);
    if (!conversation_.is_at(address, type)) {
      conversation_.note_bound_on_host(address, type);
      return std::nullopt;
    }
    // A server goes on to change its socket's file.
    const bool has_file = call.entry.paths[0].name != no_arg;
    if (const Result refusal = has_file ? runtime_.files.call(call) : 0) return refusal;
    socket = adopt(fd, address);
    if (socket == nullptr) return -EINVAL;
  }
  if (failure != 0) return failure;
  if (!address.is_complete() || (socket->is_bound && socket->family != AF_NETLINK)) return -EINVAL;
  if (address.family() != socket->family) return -EAFNOSUPPORT;
  if (address.port() != 0 && table_.is_taken(address, *socket)) return -EADDRINUSE;
  socket->local = address;
  socket->is_bound = true;
  bind_if_unbound(*socket);
  return 0;
}

Answer Sockets::listen(const Syscall& call) {
  Socket* const socket = behind(call.int_arg(0));
  if (socket == nullptr) return std::nullopt;
  if (!socket->has_connections()) return -EOPNOTSUPP;
  if (socket->is_connected()) return -EINVAL;
  bind_if_unbound(*socket);
  socket->is_bound = true;
  socket->stage = Stage::listening;
  return 0;
}

// It counts as waiting for them. A call that is made again has been counted already.
Duration Sockets::found_nothing(std::span<const pollfd> descriptors) {
  if ((!take_input() && !is_undecided()) || runtime_.scheduler.current().wait) return {};
  conversation_.note_waiting(descriptors);
  conversation_.forget_reader(runtime_.scheduler.current().id);
  if (table_.all().empty() || ++misses_ < misses_before_waiting) return {};
  spinner_wakes_at_ = runtime_.process.clock.elapsed() + pause_of_spinner;
  return pause_of_spinner;
}

Result Sockets::wait_until_readable(int fd, Socket& socket, int flags) {
  Scheduler& scheduler = runtime_.scheduler;
  socket.is_awaited = true;
  const bool blocks = (flags & MSG_DONTWAIT) == 0 && !runtime_.files.is_nonblocking(fd);
  const std::array awaited = {pollfd{fd, POLLIN, 0}};
  const std::optional<Duration> timeout =
      blocks ? socket.options.receive_timeout() : found_nothing(awaited);
  if (timeout == Duration() && !scheduler.current().wait) return -EAGAIN;
  Wait& wait = scheduler.wait(timeout);
  wait.restarts = !wait.deadline;
  wait.subject = fd;
  wait.descriptors = {awaited[0]};
  const Result result = scheduler.block().value_or(-EAGAIN);
  return blocks || scheduler.current().parked ? result : -EAGAIN;
}

Answer Sockets::accept(const Syscall& call) {
  Socket* const listener = behind(call.int_arg(0));
  return listener != nullptr ? accept_with(call, *listener, 0) : Answer();
}

Answer Sockets::accept4(const Syscall& call) {
  Socket* const listener = behind(call.int_arg(0));
  return listener != nullptr ? accept_with(call, *listener, call.int_arg(3)) : Answer();
}

// The peer rings with nothing. One of the guest's own sockets passes its other end.
Result Sockets::accept_with(const Syscall& call, Socket& listener, int flags) {
  if (!listener.has_connections()) return -EOPNOTSUPP;
  if (!listener.is_offered() || (flags & ~socket_flags) != 0) return -EINVAL;
  const int own = call.int_arg(0);
  if (!doorbells_.answer(own, doorbell::Take::leave)) return wait_until_readable(own, listener, 0);
  const Result opened = table_.open(connection_to(listener), flags);
  if (failed(opened)) return opened;
  const auto fd = static_cast<int>(opened);
  const std::optional<doorbell::Ring> ring = doorbells_.answer(own, doorbell::Take::remove);
  if (ring && ring->passed) replace_file(fd, ring->passed.get());
  Socket* const connection = table_.behind(fd);
  // A snapshot cannot hold an end that is on its way.
  if (connection == nullptr || !ring || (!ring->passed && !ring->datagram.empty())) {
    runtime_.files.take_back(fd);
    return -ECONNABORTED;
  }
  if (!connection->is_paired) conversation_.accepted(*connection);
  misses_ = 0;
  const Result failure = call.args[1] != 0 ? connection->peer.store(call.args[1], call.args[2]) : 0;
  if (failure != 0) runtime_.files.take_back(fd);
  return failure != 0 ? failure : opened;
}

Answer Sockets::connect(const Syscall& call) {
  const int fd = call.int_arg(0);
  Socket* socket = behind(fd);
  SocketAddress address;
  const Result failure = address.load(call.args[1], call.args[2]);
  if (socket == nullptr && failure == 0) socket = adopt(fd, address);
  if (socket == nullptr) return std::nullopt;
  if (failure != 0 || socket->family == AF_NETLINK) return failure;
  if (socket->has_connections()) return connect_stream(fd, *socket, address);

  // This sends nothing. The C library does it to learn which address it would send from.
  socket->stage = Stage::unconnected;
  if (address.family() == AF_UNSPEC) return 0;
  if (!address.is_complete()) return -EINVAL;
  bind_if_unbound(*socket);
  socket->peer = address.in_family(socket->family).concrete();
  if (!socket->is_bound || socket->local.is_wildcard()) {
    socket->local = interfaces::source_for(socket->peer).with_port(socket->local.port());
  }
  socket->stage = Stage::connected;
  return 0;
}

Result Sockets::connect_stream(int fd, Socket& socket, const SocketAddress& address) {
  if (socket.stage != Stage::unconnected) {
    const bool was_connecting = socket.stage == Stage::connecting;
    if (was_connecting) socket.stage = Stage::connected;
    return was_connecting ? 0 : -EISCONN;
  }
  if (!address.is_complete()) return -EINVAL;
  if (address.family() != socket.family) return -EAFNOSUPPORT;
  const bool is_near = !address.is_ip() || interfaces::index_of(address) != 0;
  const Socket* listener = is_near ? table_.receiver_at(address, socket.type) : nullptr;
  if (listener == nullptr && !conversation_.connects(socket, address)) {
    return refuse(address, socket.type);
  }
  bind_if_unbound(socket);
  socket.peer = address.concrete();
  if (socket.local.is_wildcard()) {
    socket.local = interfaces::source_for(socket.peer).with_port(socket.local.port());
  }
  if (listener != nullptr) return connect_to_own(fd, socket, *listener);
  const bool is_pending = address.is_ip() && runtime_.files.is_nonblocking(fd);
  socket.stage = is_pending ? Stage::connecting : Stage::connected;
  return is_pending ? -EINPROGRESS : 0;
}

Result Sockets::connect_to_own(int fd, Socket& socket, const Socket& listener) {
  runtime_.files.make_real();
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, socket.type, 0, ends.data()) != 0) return -errno;
  const UniqueFd near(ends[0]);
  const UniqueFd far(ends[1]);
  Socket accepted = connection_to(listener);
  accepted.local = socket.peer.in_family(listener.family);
  accepted.peer = socket.local.in_family(listener.family);
  if (table_.add_paired(accepted, far.get()) == nullptr ||
      table_.add_paired(socket, near.get()) == nullptr) {
    return -ENFILE;
  }
  if (!doorbell::ring(listener.name, bytes_in(ends), far.get())) return -ECONNREFUSED;
  runtime_.files.note_socket_pair(ends);
  replace_file(fd, near.get());
  return 0;
}

// A server gets the errors of a machine that is alone, as it will when a crash is repeated
// natively.
Result Sockets::refuse(const SocketAddress& address, int type) {
  const protocol::Endpoint sought = endpoints::at(address, type, runtime_);
  if (!runtime_.lifecycle.in_run() || conversation_.is_undecided()) {
    endpoints::add(runtime_.channel.control.sockets.sought, sought);
  }
  const bool is_near = !address.is_ip() || interfaces::index_of(address) != 0;
  std::string subject = address.text();
  if (address.is_ip()) subject += " port " + std::to_string(address.port());
  runtime_.ledger.note(Refusal::network, subject);
  if (!take_input()) return -EACCES;
  return is_near ? -ECONNREFUSED : -ENETUNREACH;
}

Answer Sockets::shutdown(const Syscall& call) {
  const int how = call.int_arg(1);
  Socket* const socket = behind(call.int_arg(0));
  if (socket == nullptr) return std::nullopt;
  if (socket->is_paired) runtime_.files.make_real();
  if (socket->is_paired) return ::shutdown(call.int_arg(0), how) == 0 ? 0 : -errno;
  if (how != SHUT_RD && how != SHUT_WR && how != SHUT_RDWR) return -EINVAL;
  if (socket->stage == Stage::unconnected && socket->has_connections()) return -ENOTCONN;
  socket->writing_is_shut |= how != SHUT_RD;
  socket->reading_is_shut |= how != SHUT_WR;
  if (shutdown_of(socket->name)) doorbells_.shut(socket->name, call.int_arg(0));
  return socket->stage == Stage::unconnected ? -ENOTCONN : 0;
}

Answer Sockets::getsockname(const Syscall& call) {
  const Socket* socket = behind(call.int_arg(0));
  return socket != nullptr ? socket->local.store(call.args[1], call.args[2]) : Answer();
}

Answer Sockets::getpeername(const Syscall& call) {
  const Socket* socket = behind(call.int_arg(0));
  if (socket == nullptr) return std::nullopt;
  return socket->is_connected() ? socket->peer.store(call.args[1], call.args[2]) : -ENOTCONN;
}

Answer Sockets::setsockopt(const Syscall& call) {
  Socket* const socket = behind(call.int_arg(0));
  if (socket == nullptr) return std::nullopt;
  // The host has the timeouts of a connection whose data it carries.
  if (socket->is_paired && call.int_arg(1) == SOL_SOCKET) std::ignore = runtime_.files.call(call);
  return set_option(*socket, call);
}

Answer Sockets::getsockopt(const Syscall& call) {
  const Socket* socket = behind(call.int_arg(0));
  return socket != nullptr ? get_option(*socket, call) : Answer();
}

// The C library asks for interfaces through whichever socket it can get.
Answer Sockets::ioctl(const Syscall& call) {
  const int fd = call.int_arg(0);
  const int request = call.int_arg(1);
  if (interfaces::is_request(request) && !runtime_.config.sockets.are_real) {
    const PrivateObject* const object = runtime_.files.objects().behind(fd);
    if (object != nullptr && object->is_socket()) return interfaces::ioctl(call);
    runtime_.files.make_real();
    return host_option(fd, SO_TYPE) >= 0 ? interfaces::ioctl(call) : Answer();
  }
  Socket* const socket = request == FIONREAD || request == SIOCOUTQ || request == SIOCATMARK
                             ? with_data_behind(fd)
                             : nullptr;
  if (socket == nullptr) return std::nullopt;
  if (socket->stage == Stage::listening) return -EINVAL;
  socket->input.was_looked_at |= request == FIONREAD;
  const auto size = static_cast<int>(request == FIONREAD ? unread_size(fd, *socket) : 0);
  return store_guest(call.args[2], size) ? 0 : -EFAULT;
}

// A sandbox may also take away all descriptors. prlimit has the process before the resource.
Answer Sockets::set_limit(const Syscall& call) {
  if (!take_input()) return std::nullopt;
  const std::size_t resource = call.entry.process_ids[0] == no_arg ? 0 : 1;
  const std::optional<rlimit> limit =
      load_limit(call.args[resource + 1], call.narrow && resource == 0);
  const bool leaves_few_descriptors =
      call.int_arg(resource) == RLIMIT_NOFILE && limit && limit->rlim_cur < FD_SETSIZE;
  return call.entry.unshareable || leaves_few_descriptors ? 0 : Answer();
}

Answer Sockets::epoll_ctl(const Syscall& call) {
  Socket* const socket = behind(call.int_arg(2));
  if (socket == nullptr || call.int_arg(1) == EPOLL_CTL_DEL) return std::nullopt;
  socket->is_awaited |= (load_guest<std::uint32_t>(call.args[3]).value_or(0) & EPOLLIN) != 0;
  return std::nullopt;
}

}  // namespace braid::runtime
