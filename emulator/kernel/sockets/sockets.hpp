// The guest's network. Its TCP, UDP and netlink sockets are the model's, so no real port is opened.
// They reach one another, and the peer that brings the input (conversation.hpp). A Unix socket
// stays the host's unless it is the one that gets the input, and so does any with --allow-network.
//
// Each function that takes a call is asked before that call's owner, and gives no answer unless the
// call is on one of the model's sockets.
#pragma once

#include <braid/emulator/kernel/sockets/conversation.hpp>
#include <braid/emulator/kernel/sockets/guest_message.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class Sockets final : public Subsystem {
 public:
  explicit Sockets(Runtime& runtime);

  void start_program(bool first_emulator);

  // Whether the target is a server or a client, and not a reader of a file.
  [[nodiscard]] bool take_input() const { return conversation_.takes_input(); }
  [[nodiscard]] bool is_undecided() const { return conversation_.is_undecided(); }
  // Whether the call is on a socket at which input is waiting.
  [[nodiscard]] bool is_input_used_by(const Syscall& call);
  [[nodiscard]] bool ends_probe(const Syscall& call);
  // Whether a run in which every thread waits has left its peer unanswered for good.
  [[nodiscard]] bool is_stuck() const { return conversation_.is_stuck(); }

  [[nodiscard]] PeerMove at_idle(std::optional<Duration> next_deadline) {
    return conversation_.at_idle(next_deadline);
  }
  // For a call that is not to wait, and finds none of them ready. It gives the call's timeout,
  // which is zero unless the guest does nothing else.
  [[nodiscard]] Duration found_nothing(std::span<const pollfd> descriptors);
  // Once the call has been made, and the tracer has seen it.
  void after_call();

  // For a socket of the snapshot. The first makes a new doorbell, with the datagrams that the old
  // one held. The second names an end of a new socket pair.
  [[nodiscard]] int make_again(doorbell::Name name, std::span<const Bytes> unread);
  void name_again(doorbell::Name name, int fd);
  // How its doorbell has to be shut down, if no more can come to it.
  [[nodiscard]] std::optional<int> shutdown_of(doorbell::Name name);

  // Addresses and connections: sockets.cpp.
  Answer socket(const Syscall& call);
  Answer bind(const Syscall& call);
  Answer listen(const Syscall& call);
  Answer accept(const Syscall& call);
  Answer accept4(const Syscall& call);
  Answer connect(const Syscall& call);
  Answer shutdown(const Syscall& call);
  Answer getsockname(const Syscall& call);
  Answer getpeername(const Syscall& call);
  Answer setsockopt(const Syscall& call);
  Answer getsockopt(const Syscall& call);
  Answer ioctl(const Syscall& call);
  Answer epoll_ctl(const Syscall& call);

  // A limit on the emulator's own processes or files, which a server only seems to get.
  Answer set_limit(const Syscall& call);

  // Data: socket_transfers.cpp.
  Answer receive(const Syscall& call);
  Answer send(const Syscall& call);
  Answer recvmmsg(const Syscall& call);
  Answer sendmmsg(const Syscall& call);
  Answer copy(const Syscall& call);  // sendfile or splice.

 private:
  // What the processes of a run share, in the channel.
  struct Network {
    SocketTable::Records table;
    Conversation::State conversation;
  };
  struct Shared {
    Network now;
    Network at_snapshot;
  };

  void snapshot() override;
  void start_run(Run& run) override;

  [[nodiscard]] Socket* behind(int fd) { return table_.behind(fd); }
  [[nodiscard]] Socket* with_data_behind(int fd);
  [[nodiscard]] bool may_adopt(const SocketAddress& address) const;
  [[nodiscard]] Socket* adopt(int fd, const SocketAddress& address);
  void bind_if_unbound(Socket& socket);
  Result accept_with(const Syscall& call, Socket& listener, int flags);
  Result connect_stream(int fd, Socket& socket, const SocketAddress& address);
  Result connect_to_own(int fd, Socket& socket, const Socket& listener);
  [[nodiscard]] Result refuse(const SocketAddress& address, int type);
  [[nodiscard]] Result wait_until_readable(int fd, Socket& socket, int flags);

  Result receive_message(int fd, Socket& socket, GuestMessage& message, int flags);
  Answer receive_stream(int fd, Socket& socket, GuestMessage& message, int flags);
  Answer receive_datagram(int fd, Socket& socket, GuestMessage& message, int flags);
  [[nodiscard]] bool store_input(const GuestMessage& message, std::uint64_t offset, ByteView bytes);
  [[nodiscard]] ByteView unread_part(const Delivery& input) const;
  void consume(Delivery& input, std::size_t size) const;
  [[nodiscard]] std::uint64_t unread_size(int fd, const Socket& socket);
  Result send_message(Socket& socket, const GuestMessage& message, int flags);
  Answer send_cached_file(const Syscall& call, const Socket& socket);
  Result send_datagram(Socket& socket, const GuestMessage& message);
  [[nodiscard]] Result check_writable(const Socket& socket, int flags);

  Runtime& runtime_;
  Shared& shared_;
  Doorbells doorbells_;
  SocketTable table_;
  Conversation conversation_;
  std::vector<std::pair<Address, ByteView>> received_;  // By this call, for the tracer.
  unsigned misses_ = 0;  // Calls that were not to wait, since any thread last waited.
  std::optional<Duration> spinner_wakes_at_;  // A wait that ends then does not count for that.
};

}  // namespace braid::runtime
