#include <braid/base/process/shared_segment.hpp>

#include <sys/mman.h>
#include <sys/shm.h>

#include <system_error>

namespace braid {

SharedSegment::SharedSegment(std::size_t size)
    : id_(shmget(IPC_PRIVATE, size, SHM_NORESERVE | 0600)),
      address_(id_ < 0 ? MAP_FAILED : shmat(id_, nullptr, 0)) {
  const int error = errno;
  // Linux keeps the segment, and lets others attach it, until the last user has gone.
  shmctl(id_, IPC_RMID, nullptr);
  if (address_ == MAP_FAILED) {
    throw std::system_error(
        error, std::generic_category(),
        "cannot get shared memory (see sysctl kernel.shmmax and kernel.shmmni)");
  }
}

SharedSegment::~SharedSegment() { shmdt(address_); }

}  // namespace braid
