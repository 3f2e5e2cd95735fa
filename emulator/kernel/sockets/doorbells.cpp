#include <braid/emulator/kernel/sockets/doorbells.hpp>

#include <sys/socket.h>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

// No socket of the host's has it.
constexpr std::uint32_t virtual_inode = UINT32_MAX;

// As many as a host's socket takes by default.
constexpr std::size_t most_rings = 512;

}  // namespace

doorbell::Name Doorbells::make(std::uint32_t number, int flags, int& fd) {
  const Name name{number, virtual_inode};
  PrivateObject described{ObjectKind::doorbell};
  described.ends[0].name = name;
  if (const Answer opened = runtime_.files.objects().open(std::move(described), flags)) {
    fd = static_cast<int>(*opened);
    return name;
  }
  runtime_.files.make_real();
  return doorbell::make(number, flags, fd);
}

std::optional<doorbell::Name> Doorbells::name_of(int fd) {
  Files& files = runtime_.files;
  return files.are_real() ? doorbell::name_of(fd) : files.objects().name_of(fd);
}

bool Doorbells::ring(Name name, ByteView datagram, int own) {
  if (runtime_.files.are_real()) {
    return own >= 0 && name_of(own) == name ? doorbell::ring_own(own, name, datagram)
                                            : doorbell::ring(name, datagram);
  }
  VirtualObjects& objects = runtime_.files.objects();
  PrivateObject* const object = objects.doorbell_named(name);
  if (object == nullptr || runtime_.sockets.shutdown_of(name)) return false;
  std::vector<Bytes>& rings = object->ends[0].unread;
  if (rings.size() < most_rings) rings.emplace_back(datagram.begin(), datagram.end());
  objects.wake(*object, 0, POLLIN | POLLRDNORM);
  return true;
}

bool Doorbells::is_open(Name name) {
  Files& files = runtime_.files;
  return files.are_real() ? doorbell::is_open(name)
                          : files.objects().doorbell_named(name) != nullptr;
}

std::optional<doorbell::Ring> Doorbells::answer(int fd, doorbell::Take take) {
  PrivateObject* const object = runtime_.files.objects().behind(fd);
  if (object == nullptr) return doorbell::answer(fd, take);
  std::vector<Bytes>& rings = object->ends[0].unread;
  if (rings.empty()) return std::nullopt;
  doorbell::Ring first{rings.front(), {}};
  if (take == doorbell::Take::remove) rings.erase(rings.begin());
  return first;
}

void Doorbells::silence(int fd) {
  PrivateObject* const object = runtime_.files.objects().behind(fd);
  object != nullptr ? object->ends[0].unread.clear() : doorbell::silence(fd);
}

// Only a process that has a real doorbell can shut it. The one that reads it sees to that later.
bool Doorbells::shut(Name name, int own) {
  if (runtime_.files.are_real()) {
    if (name_of(own) != name) return doorbell::ring(name);
    return shutdown(own, runtime_.sockets.shutdown_of(name).value_or(SHUT_RD)) == 0;
  }
  VirtualObjects& objects = runtime_.files.objects();
  const PrivateObject* const object = objects.doorbell_named(name);
  if (object != nullptr) objects.wake(*object, 0, POLLHUP);
  return object != nullptr;
}

}  // namespace braid::runtime
