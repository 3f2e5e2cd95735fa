#include <braid/emulator/kernel/sockets/doorbell.hpp>

#include <sys/socket.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace braid::runtime::doorbell {
namespace {

struct HostAddress {
  sa_family_t family = AF_UNIX;
  std::array<char, 6> prefix = {'\0', 'b', 'r', 'a', 'i', 'd'};
  Name name;

  [[nodiscard]] sockaddr* get() { return reinterpret_cast<sockaddr*>(this); }
};

union Rights {
  cmsghdr header;
  std::array<char, CMSG_SPACE(sizeof(int))> room;
};

UniqueFd caller() { return UniqueFd(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)); }

}  // namespace

Name make(std::uint32_t number, int flags, int& fd) {
  fd = socket(AF_UNIX, SOCK_DGRAM | (flags & (SOCK_NONBLOCK | SOCK_CLOEXEC)), 0);
  const Name name = fd >= 0 ? give_name(number, fd) : Name{};
  if (fd >= 0 && name.inode == 0) close(fd);
  return name;
}

Name give_name(std::uint32_t number, int fd) {
  struct stat file{};
  if (fstat(fd, &file) != 0) return {};
  HostAddress address{.name = {number, static_cast<std::uint32_t>(file.st_ino)}};
  return bind(fd, address.get(), sizeof address) == 0 ? address.name : Name{};
}

std::optional<Name> name_of(int fd) {
  HostAddress address{};
  socklen_t size = sizeof address;
  if (getsockname(fd, address.get(), &size) != 0 || size != sizeof address ||
      address.family != AF_UNIX || address.prefix != HostAddress{}.prefix) {
    return std::nullopt;
  }
  return address.name;
}

// A doorbell that is full is ringing already.
bool ring(Name name, ByteView datagram, int passed) {
  HostAddress address{.name = name};
  iovec data{const_cast<std::uint8_t*>(datagram.data()), datagram.size()};
  msghdr message{address.get(), sizeof address, &data, 1, nullptr, 0, 0};
  Rights rights{.room = {}};
  if (passed >= 0) {
    rights.header = {CMSG_LEN(sizeof passed), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(&rights.room[CMSG_LEN(0)], &passed, sizeof passed);
    message.msg_control = &rights;
    message.msg_controllen = sizeof rights;
  }
  const UniqueFd from = caller();
  return sendmsg(from.get(), &message, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0 || errno == EAGAIN;
}

bool ring_own(int fd, Name name, ByteView datagram) {
  HostAddress address{.name = name};
  return sendto(fd, datagram.data(), datagram.size(), MSG_DONTWAIT | MSG_NOSIGNAL, address.get(),
                sizeof address) >= 0 ||
         errno == EAGAIN;
}

bool is_open(Name name) {
  HostAddress address{.name = name};
  return connect(caller().get(), address.get(), sizeof address) == 0;
}

// One that has been shut down and is empty still says EAGAIN to a call that does not wait.
std::optional<Ring> answer(int fd, Take take) {
  const ssize_t size = recv(fd, nullptr, 0, MSG_DONTWAIT | MSG_PEEK | MSG_TRUNC);
  if (size < 0) return std::nullopt;
  Ring ring{Bytes(static_cast<std::size_t>(size)), {}};
  if (size == 0 && take == Take::leave) return ring;
  iovec data{ring.datagram.data(), ring.datagram.size()};
  Rights rights{.room = {}};
  msghdr message{nullptr, 0, &data, 1, &rights, take == Take::remove ? sizeof rights : 0, 0};
  if (recvmsg(fd, &message, MSG_DONTWAIT | (take == Take::leave ? MSG_PEEK : 0)) < 0) return {};
  if (message.msg_controllen > 0) {
    int passed = -1;
    std::memcpy(&passed, &rights.room[CMSG_LEN(0)], sizeof passed);
    ring.passed = UniqueFd(passed);
  }
  return ring;
}

void silence(int fd) {
  while (recv(fd, nullptr, 0, MSG_DONTWAIT) >= 0) {
  }
}

}  // namespace braid::runtime::doorbell
