// The model's sockets, by number. A socket's doorbell tells its number, whatever its descriptor.
#pragma once

#include <span>

#include <braid/emulator/kernel/sockets/socket.hpp>

namespace braid::runtime {

class SocketTable {
 public:
  // Closed ones are among them, until their room is needed.
  [[nodiscard]] std::span<Socket> all() {
    return std::span(sockets_).first(std::min<std::size_t>(count_, sockets_.size()));
  }
  [[nodiscard]] Socket* find(doorbell::Name name);
  [[nodiscard]] Socket* behind(int fd);

  // Makes a socket like that one, and its doorbell. `flags` are those of socket(). It gives the
  // descriptor, or the call's failure.
  [[nodiscard]] Result open(const Socket& like, int flags);
  // The same for one end of a host's socket pair. Null if there is no room.
  Socket* add_paired(const Socket& like, int fd);

  // The open socket of that type that gets what is sent to the address.
  [[nodiscard]] Socket* receiver_at(const SocketAddress& address, int type);
  [[nodiscard]] bool is_taken(const SocketAddress& address, const Socket& by_other_than);
  [[nodiscard]] std::uint16_t unused_port();

  void clear() { count_ = ports_used_ = 0; }
  void copy_from(SocketTable& other);

 private:
  [[nodiscard]] std::optional<std::uint32_t> unused_number();

  std::uint32_t count_;
  std::uint32_t ports_used_;
  std::array<Socket, 1024> sockets_;
};

}  // namespace braid::runtime
