// The model's sockets, by number. A socket's doorbell tells its number, whatever its descriptor.
#pragma once

#include <span>

#include <braid/emulator/kernel/sockets/doorbells.hpp>
#include <braid/emulator/kernel/sockets/socket.hpp>

namespace braid::runtime {

class SocketTable {
 public:
  // All processes of a run share them.
  struct Records {
    std::uint32_t count;
    std::uint32_t ports_used;
    std::array<Socket, 1024> sockets;

    [[nodiscard]] std::span<Socket> used() {
      return std::span(sockets).first(std::min<std::size_t>(count, sockets.size()));
    }
    void copy_from(Records& other);
  };

  SocketTable(Records& records, Doorbells& doorbells) : records_(records), doorbells_(doorbells) {}

  // Closed ones are among them, until their room is needed.
  [[nodiscard]] std::span<Socket> all() { return records_.used(); }
  [[nodiscard]] bool is_open(const Socket& socket) { return doorbells_.is_open(socket.name); }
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

  void clear() { records_.count = records_.ports_used = 0; }

 private:
  [[nodiscard]] std::optional<std::uint32_t> unused_number();

  Records& records_;
  Doorbells& doorbells_;
};

}  // namespace braid::runtime
