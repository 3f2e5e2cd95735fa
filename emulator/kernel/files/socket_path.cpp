#include <braid/emulator/kernel/files/socket_path.hpp>

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>

namespace braid::runtime {
namespace {

constexpr std::size_t words_in_msghdr = 7;

bool has_msghdr(const Syscall& call) { return call.entry.buffer.holds == BufferArg::Holds::msghdr; }

Buffer address_in(const Syscall& call) {
  const std::size_t place = call.entry.socket_address;
  if (!has_msghdr(call)) return {call.args[place], call.args[place + 1]};
  if (!bridge_can_access(call.args[place], words_in_msghdr * bridge_word_size, PROT_READ))
    return {};
  return *load_buffer(call.args[place], 0);  // A msghdr starts with the two.
}

// All of sun_path that the call gives, with any zeros.
std::string name_in(const Syscall& call) {
  const Buffer given = address_in(call);
  const auto size = static_cast<std::uint32_t>(given.size);
  constexpr std::size_t start = offsetof(sockaddr_un, sun_path);
  sockaddr_un address{};
  if (size <= start || size > sizeof address ||
      !bridge_can_access(given.address, size, PROT_READ)) {
    return {};
  }
  std::memcpy(&address, host_bytes(given.address), size);
  if (guest_order(address.sun_family) != AF_UNIX) return {};
  return {address.sun_path, size - start};
}

}  // namespace

bool names_peer(const Syscall& call) {
  const Buffer given = address_in(call);
  return given.size > 0 &&
         load_guest<sa_family_t>(given.address).value_or(AF_NETLINK) != AF_NETLINK;
}

std::string socket_path(const Syscall& call) {
  const std::string name = name_in(call);
  return name.substr(0, name.find('\0'));
}

std::string abstract_socket_name(const Syscall& call) {
  std::string name = name_in(call);
  if (!name.starts_with('\0')) return {};
  std::ranges::replace(name, '\0', '@');
  return name;
}

bool substitute_socket_path(Syscall& call, const std::string& path) {
  struct {
    sockaddr_un address{guest_order<sa_family_t>(AF_UNIX), {}};
    std::array<std::uint64_t, words_in_msghdr> header{};
  } copy;
  if (path.size() >= sizeof copy.address.sun_path) return false;
  path.copy(copy.address.sun_path, path.size());
  const std::uint64_t size = offsetof(sockaddr_un, sun_path) + path.size() + 1;
  const std::size_t place = call.entry.socket_address;
  if (has_msghdr(call)) {
    std::memcpy(copy.header.data(), host_bytes(call.args[place]),
                words_in_msghdr * bridge_word_size);
  }
  call.substitute(place, bytes_in(copy));
  if (!has_msghdr(call)) {
    call.args[place + 1] = size;
    return true;
  }
  const Address address = call.args[place];
  call.args[place] += offsetof(decltype(copy), header);
  return store_word(call.args[place], address) &&
         store_guest(call.args[place] + bridge_word_size, static_cast<std::uint32_t>(size));
}

}  // namespace braid::runtime
