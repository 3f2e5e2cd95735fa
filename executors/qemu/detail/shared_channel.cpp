#include <braid/executors/qemu/detail/shared_channel.hpp>

#include <sys/mman.h>
#include <sys/shm.h>

#include <system_error>

namespace braid::detail {

SharedChannel::SharedChannel(std::size_t input_capacity)
    : input_capacity_(input_capacity),
      id_(shmget(IPC_PRIVATE, sizeof(protocol::Channel) + input_capacity, SHM_NORESERVE | 0600)),
      channel_(static_cast<protocol::Channel*>(id_ < 0 ? MAP_FAILED : shmat(id_, nullptr, 0))) {
  const int error = errno;
  // Linux keeps the segment, and lets others attach it, until the last user has gone.
  shmctl(id_, IPC_RMID, nullptr);
  if (channel_ == MAP_FAILED) {
    throw std::system_error(
        error, std::generic_category(),
        "cannot get shared memory (see sysctl kernel.shmmax and kernel.shmmni)");
  }
}

SharedChannel::~SharedChannel() { shmdt(channel_); }

}  // namespace braid::detail
