// The guest's doorbells (doorbell.hpp), whether its descriptors are real or virtual. While they are
// virtual a doorbell is only a description, and ringing it adds to that.
#pragma once

#include <braid/emulator/kernel/sockets/doorbell.hpp>

namespace braid::runtime {

class Runtime;

class Doorbells {
 public:
  using Name = doorbell::Name;

  explicit Doorbells(Runtime& runtime) : runtime_(runtime) {}

  // These are as in doorbell.hpp. `own` may be the doorbell's descriptor, which is cheaper to use.
  [[nodiscard]] Name make(std::uint32_t number, int flags, int& fd);
  [[nodiscard]] std::optional<Name> name_of(int fd);
  bool ring(Name name, ByteView datagram = {}, int own = -1);
  [[nodiscard]] bool is_open(Name name);
  std::optional<doorbell::Ring> answer(int fd, doorbell::Take take);
  void silence(int fd);

  // Once its socket has been shut for reading, this makes poll say so. It returns whether the
  // socket is open.
  bool shut(Name name, int own);

 private:
  Runtime& runtime_;
};

}  // namespace braid::runtime
