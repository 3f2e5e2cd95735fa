// All that there is to know of a pipe, a socket, an eventfd or an epoll set that only the guest
// has.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <vector>

#include <braid/emulator/kernel/private/epoll_set.hpp>
#include <braid/emulator/kernel/sockets/doorbell.hpp>

namespace braid::runtime {

inline constexpr int usual_pipe_capacity = 1 << 16;

enum class ObjectKind : std::uint8_t {
  pipe,
  socket_pair,
  doorbell,
  unused_socket,  // A Unix socket that is neither bound nor connected.
  event,
  epoll,
};

// A pipe is read at its first end. Only it and a socket pair have a second.
struct PrivateObject {
  struct End {
    bool is_open = false;
    std::vector<Bytes> unread{};
    std::optional<doorbell::Name> name{};  // If it is one of the model's sockets.
  };

  ObjectKind kind;
  int setting = 0;  // A pipe's capacity, a socket's type, or an eventfd's flags.
  std::array<End, 2> ends{};
  std::uint64_t count = 0;  // An eventfd's.
  EpollSet watched{};

  [[nodiscard]] bool is_open() const { return ends[0].is_open || ends[1].is_open; }
  [[nodiscard]] bool is_socket() const {
    return kind == ObjectKind::socket_pair || kind == ObjectKind::doorbell ||
           kind == ObjectKind::unused_socket;
  }
};

// A descriptor that is open to one.
struct PrivateHandle {
  int fd;
  std::size_t object;
  std::size_t end;
  int flags;
  bool close_on_exec;
};

}  // namespace braid::runtime
