// A *doorbell* is the host's object behind one of the model's sockets: a Unix datagram socket whose
// abstract name holds the socket's number. It is readable whenever the model's socket is, so poll,
// epoll, dup and fork need no help. Any process of the run can *ring* it, by sending a datagram to
// that name, and learns in the same way whether the socket is still open anywhere.
#pragma once

#include <cstdint>
#include <optional>

#include <braid/base/bytes.hpp>
#include <braid/base/files.hpp>

namespace braid::runtime::doorbell {

struct Name {
  std::uint32_t number = 0;
  std::uint32_t inode = 0;  // No other socket on the machine has it.

  friend bool operator==(Name, Name) = default;
};

// Both return 0 in the inode, and set errno, if they fail. The first makes a doorbell in `fd`.
// `flags` are those of socket(). The second names a socket that carries its own data.
[[nodiscard]] Name make(std::uint32_t number, int flags, int& fd);
[[nodiscard]] Name give_name(std::uint32_t number, int fd);

// Nothing for any other descriptor.
[[nodiscard]] std::optional<Name> name_of(int fd);

// Returns whether the socket is open. `passed` is a descriptor that goes with the datagram. The
// second form is cheaper, and takes the doorbell's own descriptor.
bool ring(Name name, ByteView datagram = {}, int passed = -1);
bool ring_own(int fd, Name name, ByteView datagram = {});
[[nodiscard]] bool is_open(Name name);

struct Ring {
  Bytes datagram;
  UniqueFd passed;
};

// The first datagram that is waiting, if there is one.
enum class Take : bool { leave, remove };
std::optional<Ring> answer(int fd, Take take);
void silence(int fd);

}  // namespace braid::runtime::doorbell
