// Answers calls on the guest's pipes, sockets, eventfds and epoll sets while its descriptors are
// virtual, by changing their descriptions. So a server's run needs no call to the host at all.
// Whatever is in any doubt gets no answer, and the objects are then made as they have come to be.
#pragma once

#include <poll.h>

#include <span>

#include <braid/emulator/kernel/files/descriptors.hpp>
#include <braid/emulator/kernel/private/private_object.hpp>
#include <braid/emulator/kernel/sockets/guest_message.hpp>

namespace braid::runtime {

class VirtualObjects {
 public:
  VirtualObjects(Runtime& runtime, Descriptors& descriptors)
      : runtime_(runtime), descriptors_(descriptors) {}

  void start_run(const std::vector<PrivateObject>& at_snapshot);
  // Whether the run may have changed any since the snapshot.
  [[nodiscard]] bool were_used() const { return were_used_; }

  // For making them real.
  [[nodiscard]] std::span<const PrivateObject> all() const { return objects_; }
  [[nodiscard]] std::vector<PrivateHandle> handles();

  // Null unless the descriptors are virtual, and that one is open to such an object.
  [[nodiscard]] PrivateObject* behind(int fd);
  [[nodiscard]] PrivateObject* behind(int fd, ObjectKind kind);
  [[nodiscard]] std::optional<doorbell::Name> name_of(int fd);
  // Null if that socket is closed.
  [[nodiscard]] PrivateObject* doorbell_named(doorbell::Name name);

  // `flags` are those of socket(). It gives the descriptor, or nothing if there is no room.
  [[nodiscard]] Answer open(PrivateObject object, int flags);
  // Before a descriptor is closed or replaced. False if only the host could follow that.
  [[nodiscard]] bool release(int fd);

  // After those events have happened to an end. Edge-triggered epoll entries report again.
  void wake(const PrivateObject& object, std::size_t end, short events);
  // As the host's poll with no timeout, for any descriptors.
  [[nodiscard]] std::optional<int> poll(std::span<pollfd> descriptors);

  // These are false if the descriptor is no eventfd here, or would overflow.
  [[nodiscard]] bool add_to_count(int fd, std::uint64_t number);
  [[nodiscard]] bool clear_count(int fd);

  Answer socket(const Syscall& call);
  Answer transfer(const Syscall& call);  // A read or a write.
  Answer epoll_ctl(const Syscall& call);
  Answer epoll_wait(const Syscall& call);  // It does not wait.

 private:
  [[nodiscard]] std::optional<short> readiness(int fd, short wanted);
  [[nodiscard]] std::optional<short> state_of(const PrivateObject& object, std::size_t end);
  [[nodiscard]] Readiness of_entries();

  Answer read(PrivateObject& object, std::size_t end, const GuestMessage& message);
  Answer write(PrivateObject& object, std::size_t end, const GuestMessage& message);
  Answer read_count(PrivateObject& object, Address to);
  Answer write_count(int fd, Address from);
  Result wait_for_data(int fd);

  Runtime& runtime_;
  Descriptors& descriptors_;
  std::vector<PrivateObject> objects_;
  bool were_used_ = true;
};

}  // namespace braid::runtime
