// Reads and writes on the model's sockets. An empty ring of a doorbell means that input has come,
// and any other is a datagram from the guest itself or from its kernel.
#include <netinet/in.h>
#include <sys/mman.h>

#include <csignal>

#include <braid/emulator/kernel/sockets/interfaces.hpp>
#include <braid/emulator/kernel/sockets/sockets.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

using doorbell::Take;

// Linux's own bound on one transfer, and as much as is worth showing of one.
constexpr std::uint64_t largest_write = 0x7fff'f000;
constexpr std::uint64_t most_shown = 1 << 20;

// What comes before a datagram's bytes in a ring.
struct Route {
  SocketAddress from;
  SocketAddress to;
};

Bytes ring_for(const Route& route, ByteView bytes) {
  Bytes ring(sizeof route + bytes.size());
  std::ranges::copy(bytes, std::ranges::copy(bytes_in(route), ring.begin()).out);
  return ring;
}

int flags_of(const Syscall& call) {
  return call.entry.message_flags != no_arg ? call.int_arg(call.entry.message_flags) : 0;
}

void add_requested_control(GuestMessage& message, const Socket& socket, const SocketAddress& to,
                           Duration now) {
  const auto add = [&](int level, int option, int type, ByteView value) {
    if (socket.options.is_on(level, option)) message.add_control(level, type, value);
  };
  for (const auto& [option, width, unit] : {std::tuple(SO_TIMESTAMP_OLD, bridge_word_size, 1000),
                                            {SO_TIMESTAMPNS_OLD, bridge_word_size, 1},
                                            {SO_TIMESTAMP_NEW, 8, 1000},
                                            {SO_TIMESTAMPNS_NEW, 8, 1}}) {
    const GuestWord seconds(static_cast<std::uint64_t>(now.count() / std::nano::den), width);
    const GuestWord fraction(static_cast<std::uint64_t>(now.count() % std::nano::den / unit),
                             width);
    std::array<std::uint8_t, 16> time{};
    std::ranges::copy(fraction.bytes(), std::ranges::copy(seconds.bytes(), time.begin()).out);
    add(SOL_SOCKET, option, option, ByteView(time).first(2 * std::size_t{width}));
  }
  static const ucred own{0, geteuid(), getegid()};
  const ucred sender{to.family() == AF_UNIX ? Identity::guest_parent_pid : 0, own.uid, own.gid};
  add(SOL_SOCKET, SO_PASSCRED, SCM_CREDENTIALS,
      bytes_in(guest_order(sender, &ucred::pid, &ucred::uid, &ucred::gid)));
  if (!to.is_ip()) return;

  const int hops = guest_order(64);
  const int index = guest_order(interfaces::index_of(to) == 1 ? 1 : 2);
  if (to.host().size() == sizeof(in_addr)) {
    in_pktinfo information{index, {}, {}};
    std::memcpy(&information.ipi_addr, to.host().data(), sizeof(in_addr));
    information.ipi_spec_dst = information.ipi_addr;
    add(IPPROTO_IP, IP_PKTINFO, IP_PKTINFO, bytes_in(information));
    add(IPPROTO_IP, IP_RECVTTL, IP_TTL, bytes_in(hops));
    add(IPPROTO_IP, IP_RECVORIGDSTADDR, IP_ORIGDSTADDR, to.in_family(AF_INET).for_guest().bytes());
  }
  in6_pktinfo information{{}, static_cast<unsigned>(index)};
  const SocketAddress wide = to.in_family(AF_INET6);
  std::memcpy(&information.ipi6_addr, &wide.bytes()[offsetof(sockaddr_in6, sin6_addr)],
              sizeof(in6_addr));
  add(IPPROTO_IPV6, IPV6_RECVPKTINFO, IPV6_PKTINFO, bytes_in(information));
  add(IPPROTO_IPV6, IPV6_RECVHOPLIMIT, IPV6_HOPLIMIT, bytes_in(hops));
}

// A struct mmsghdr is a msghdr and a length. It calls transfer(GuestMessage&, bool is_first).
Result transfer_several(const Syscall& call, auto&& transfer) {
  const auto count = std::min<std::uint32_t>(static_cast<std::uint32_t>(call.args[2]), IOV_MAX);
  for (std::uint32_t done = 0; done < count; ++done) {
    const Address header = call.args[1] + done * (GuestMessage::header_size() + bridge_word_size);
    GuestMessage message;
    Result result = message.load_header(header);
    if (result == 0) result = transfer(message, done == 0);
    if (result >= 0 && !store_guest(header + GuestMessage::header_size(), static_cast<int>(result)))
      result = -EFAULT;
    if (result < 0) return done > 0 ? done : result;
  }
  return count;
}

}  // namespace

ByteView Sockets::unread_part(const Delivery& input) const {
  const ByteView stored = runtime_.jobs.input();
  return input.is_unread && input.rest.end() <= stored.size() ? input.rest.in(stored) : ByteView();
}

// Takes that many bytes of the present message, and goes on to the next if that has been delivered.
void Sockets::consume(Delivery& input, std::size_t size) const {
  input.rest = {input.rest.offset + size, input.rest.size - size};
  while (input.rest.size == 0 && input.is_unread) {
    const auto next = messages::next(runtime_.jobs.input(), input.rest);
    input.is_unread = input.rest.end() < input.end && next;
    if (input.is_unread) input.rest = *next;
  }
}

std::uint64_t Sockets::unread_size(int fd, const Socket& socket) {
  const auto ring = socket.type == SOCK_DGRAM ? doorbells_.answer(fd, Take::leave) : std::nullopt;
  if (ring && ring->datagram.size() >= sizeof(Route)) return ring->datagram.size() - sizeof(Route);
  std::uint64_t size = 0;
  for (Delivery input = socket.input; input.is_unread; consume(input, input.rest.size)) {
    size += input.rest.size;
  }
  return size;
}

bool Sockets::store_input(const GuestMessage& message, std::uint64_t offset, ByteView bytes) {
  return message.scatter(offset, bytes, [&](Address address, ByteView part) {
    if (runtime_.tracer.following()) received_.emplace_back(address, part);
  });
}

Answer Sockets::receive(const Syscall& call) {
  Socket* const socket = with_data_behind(call.int_arg(0));
  if (socket == nullptr) return std::nullopt;
  GuestMessage message;
  if (const Result failure = message.load(call)) return failure;
  if (message.size() == 0 && call.entry.message_flags == no_arg) return 0;
  return receive_message(call.int_arg(0), *socket, message, flags_of(call));
}

// It waits only for the first, as with MSG_WAITFORONE, since the peer sends no more until then.
Answer Sockets::recvmmsg(const Syscall& call) {
  const int fd = call.int_arg(0);
  Socket* const socket = with_data_behind(fd);
  if (socket == nullptr) return std::nullopt;
  return transfer_several(call, [&](GuestMessage& message, bool is_first) {
    if (!is_first && !doorbells_.answer(fd, Take::leave)) return Result{-EAGAIN};
    return receive_message(fd, *socket, message, call.int_arg(3));
  });
}

Result Sockets::receive_message(int fd, Socket& socket, GuestMessage& message, int flags) {
  if ((flags & MSG_ERRQUEUE) != 0) return -EAGAIN;
  if (socket.has_connections() && !socket.is_connected()) return -ENOTCONN;
  if ((flags & MSG_OOB) != 0 && socket.has_connections()) return -EINVAL;
  socket.last_descriptor = fd;
  socket.input.was_looked_at = true;
  const bool had_input = socket.input.is_unread;
  const Answer answer = socket.type == SOCK_STREAM ? receive_stream(fd, socket, message, flags)
                                                   : receive_datagram(fd, socket, message, flags);
  if (answer) {
    misses_ = 0;
    if (had_input) conversation_.note_reader(runtime_.scheduler.current().id);
    return *answer;
  }
  if (!socket.input.is_closed && !socket.reading_is_shut) {
    return wait_until_readable(fd, socket, flags);
  }
  // Each time would be a new edge for epoll.
  if (!std::exchange(socket.input.end_was_read, true)) doorbells_.shut(socket.name, fd);
  return message.finish({}, 0);
}

Answer Sockets::receive_stream(int fd, Socket& socket, GuestMessage& message, int flags) {
  const std::uint64_t wanted = message.size();
  const std::optional<Wait>& wait = runtime_.scheduler.current().wait;
  const bool has_timed_out = wait && wait->deadline && runtime_.scheduler.time_left() == Duration();
  const bool needs_more = (flags & (MSG_WAITALL | MSG_DONTWAIT)) == MSG_WAITALL &&
                          !socket.input.is_closed && !socket.reading_is_shut && !has_timed_out &&
                          unread_size(fd, socket) < wanted && !runtime_.files.is_nonblocking(fd);
  if (needs_more) doorbells_.silence(fd);
  if (!socket.input.is_unread || needs_more) return std::nullopt;

  Delivery input = socket.input;
  std::uint64_t done = 0;
  while (done < wanted && input.is_unread) {
    const ByteView rest = unread_part(input);
    const ByteView part = rest.first(std::min(rest.size(), wanted - done));
    if (part.empty() || ((flags & MSG_TRUNC) == 0 && !store_input(message, done, part))) {
      return -EFAULT;
    }
    consume(input, part.size());
    done += part.size();
  }
  if ((flags & MSG_PEEK) == 0) socket.input = input;
  if (!socket.input.is_unread && !socket.input.is_closed) doorbells_.silence(fd);
  if (socket.input.is_unread && (flags & MSG_WAITALL) != 0) doorbells_.ring(socket.name, {}, fd);
  const Result failure = message.finish({}, 0);
  return failure != 0 ? failure : static_cast<Result>(done);
}

Answer Sockets::receive_datagram(int fd, Socket& socket, GuestMessage& message, int flags) {
  const Take take = (flags & MSG_PEEK) != 0 ? Take::leave : Take::remove;
  std::optional<doorbell::Ring> ring = doorbells_.answer(fd, take);
  // The first message is announced even if the input turns out to have none.
  while (ring && ring->datagram.size() < sizeof(Route) && !socket.input.is_unread) {
    if (take == Take::leave) doorbells_.answer(fd, Take::remove);
    ring = doorbells_.answer(fd, take);
  }
  if (!ring) return std::nullopt;

  const bool is_input = ring->datagram.size() < sizeof(Route);
  Route route{socket.is_connected() ? socket.peer : conversation_.peer(), socket.local.concrete()};
  ByteView bytes = unread_part(socket.input);
  if (!is_input) {
    std::memcpy(static_cast<void*>(&route), ring->datagram.data(), sizeof route);
    bytes = ByteView(ring->datagram).subspan(sizeof route);
  } else if (take == Take::remove) {
    socket.input.is_unread = false;
  }
  const ByteView kept = bytes.first(std::min(bytes.size(), message.size()));
  if (!(is_input ? store_input(message, 0, kept) : message.scatter(0, kept, [](auto, auto) {}))) {
    return -EFAULT;
  }
  const Clock& clock = runtime_.process.clock;
  add_requested_control(message, socket, route.to,
                        Clock::origin_of(CLOCK_REALTIME) + clock.elapsed());
  const Result failure = message.finish(route.from.in_family(socket.family),
                                        kept.size() < bytes.size() ? MSG_TRUNC : 0);
  return failure != 0 ? failure : std::ssize((flags & MSG_TRUNC) != 0 ? bytes : kept);
}

// A client's first datagram is the first sign of whom its socket is for. What a probe prints is
// dropped, because the next run will print it again.
Answer Sockets::send(const Syscall& call) {
  const int fd = call.int_arg(0);
  Socket* socket = with_data_behind(fd);
  const bool may_be_adopted = take_input() && call.entry.socket_address != no_arg;
  const bool is_dropped = runtime_.config.show_output && socket == nullptr &&
                          runtime_.channel.control.sockets.is_probing &&
                          runtime_.process.origins.is_inherited(fd);
  if (socket == nullptr && !may_be_adopted && !is_dropped) return std::nullopt;
  GuestMessage message;
  const Result failure = message.load(call);
  if (is_dropped) return failure != 0 ? failure : static_cast<Result>(message.size());
  std::optional<SocketAddress> destination;
  if (socket == nullptr && failure == 0 && message.load_destination(destination) == 0 &&
      destination) {
    socket = adopt(fd, *destination);
  }
  if (socket == nullptr) return std::nullopt;
  return failure != 0 ? failure : send_message(*socket, message, flags_of(call));
}

Answer Sockets::sendmmsg(const Syscall& call) {
  Socket* const socket = with_data_behind(call.int_arg(0));
  if (socket == nullptr) return std::nullopt;
  return transfer_several(call, [&](GuestMessage& message, bool /*is_first*/) {
    return send_message(*socket, message, call.int_arg(3));
  });
}

Result Sockets::check_writable(const Socket& socket, int flags) {
  if (socket.is_connected() && !socket.writing_is_shut) return 0;
  if ((flags & MSG_NOSIGNAL) == 0) {
    runtime_.signals.send({SIGPIPE, SI_USER}, &runtime_.scheduler.current());
  }
  return -EPIPE;
}

// The peer reads as fast as the guest writes.
Result Sockets::send_message(Socket& socket, const GuestMessage& message, int flags) {
  if (!socket.has_connections()) return send_datagram(socket, message);
  if ((flags & MSG_FASTOPEN) != 0 && !socket.is_connected()) return -EOPNOTSUPP;
  if (const Result failure = check_writable(socket, flags)) return failure;
  const std::uint64_t size = std::min(message.readable_size(), largest_write);
  if (size == 0 && message.size() > 0) return -EFAULT;
  if (conversation_.is_recorded()) conversation_.note_sent(socket, message.gather(most_shown));
  return static_cast<Result>(size);
}

Result Sockets::send_datagram(Socket& socket, const GuestMessage& message) {
  std::optional<SocketAddress> named;
  if (const Result failure = message.load_destination(named)) return failure;
  if (message.size() > longest_datagram) return -EMSGSIZE;
  const Bytes bytes = message.gather(longest_datagram);
  if (bytes.size() < message.size()) return -EFAULT;
  bind_if_unbound(socket);
  if (socket.family == AF_NETLINK) {
    const std::uint32_t port = Identity::guest_pid + socket.name.number;
    for (const Bytes& reply : interfaces::answer_netlink(bytes, port)) {
      doorbells_.ring(socket.name,
                      ring_for({SocketAddress::unbound(AF_NETLINK), socket.local}, reply));
    }
    return std::ssize(bytes);
  }
  if (!named && !socket.is_connected()) return -EDESTADDRREQ;
  if (named && !named->is_complete()) return -EINVAL;
  const SocketAddress to = named.value_or(socket.peer);
  socket.has_sent = true;

  const bool is_near = !to.is_ip() || interfaces::index_of(to) != 0;
  const Socket* receiver = is_near ? table_.receiver_at(to, SOCK_DGRAM) : nullptr;
  // A client may use its server's port as its own, as in NTP.
  const bool may_be_for_peer = receiver == nullptr || receiver == &socket;
  if (may_be_for_peer && conversation_.is_addressed(socket, to)) {
    conversation_.note_sent(socket, bytes);
  } else if (receiver != nullptr) {
    const SocketAddress from = socket.local.is_wildcard()
                                   ? interfaces::source_for(to).with_port(socket.local.port())
                                   : socket.local;
    doorbells_.ring(receiver->name, ring_for({from, to.concrete()}, bytes));
  } else if (const Result refusal = refuse(to, SOCK_DGRAM);
             !to.is_group() && (refusal != -ECONNREFUSED || socket.is_connected())) {
    return refusal;
  }
  return std::ssize(bytes);
}

// A 32-bit CPU's first sendfile has a narrower position.
Answer Sockets::send_cached_file(const Syscall& call, const Socket& socket) {
  const Address place = call.args[2];
  std::optional<std::int64_t> position;
  if (place != 0) {
    if (call.narrow || !bridge_can_access(place, sizeof *position, PROT_WRITE)) return std::nullopt;
    position = load_guest<std::int64_t>(place);
  }
  const std::optional<ByteView> bytes =
      runtime_.files.served().take(call.int_arg(1), position ? &*position : nullptr, call.args[3]);
  if (!bytes) return std::nullopt;
  if (conversation_.is_recorded()) conversation_.note_sent(socket, *bytes);
  return !position || store_guest(place, *position) ? std::ssize(*bytes) : -EFAULT;
}

// What goes to a socket is copied to a file that stands in for it. Nothing comes out of one so:
// programs fall back on read.
Answer Sockets::copy(const Syscall& call) {
  const auto [first, second] = call.entry.files;
  const Arg to = call.entry.grown;
  if (with_data_behind(call.int_arg(to == first ? second : first)) != nullptr) return -EINVAL;
  const Socket* socket = with_data_behind(call.int_arg(to));
  if (socket == nullptr) return std::nullopt;
  if (const Result failure = check_writable(*socket, 0)) return failure;
  if (const Answer sent = to == first ? send_cached_file(call, *socket) : Answer()) return sent;
  runtime_.files.make_real();
  const bool is_shown = conversation_.is_recorded();
  const UniqueFd sink(is_shown ? memfd_create("sent", MFD_CLOEXEC)
                               : open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (!sink) return -errno;
  Syscall diverted = call;
  diverted.args[to] = static_cast<std::uint64_t>(sink.get());
  const Result result = call.entry.owner(runtime_, diverted);
  if (result > 0 && is_shown) {
    Bytes bytes(std::min(static_cast<std::uint64_t>(result), most_shown));
    if (pread(sink.get(), bytes.data(), bytes.size(), 0) > 0)
      conversation_.note_sent(*socket, bytes);
  }
  return result;
}

}  // namespace braid::runtime
