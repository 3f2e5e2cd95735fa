#include <braid/executors/target/core_claim.hpp>

#include <sys/socket.h>
#include <sys/un.h>

#include <filesystem>

#include <fmt/core.h>

#include <braid/base/process/processes.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

// The cores to which some process is bound alone, as other fuzzers bind themselves too.
cpu_set_t cores_in_use() {
  cpu_set_t taken{};
  std::error_code ignored;
  for (const pid_t process : all_processes()) {
    cpu_set_t allowed{};
    if (sched_getaffinity(process, sizeof allowed, &allowed) != 0) continue;
    // The kernel's own threads have no program.
    if (CPU_COUNT(&allowed) == 1 &&
        !fs::read_symlink(fmt::format("/proc/{}/exe", process), ignored).empty()) {
      CPU_OR(&taken, &taken, &allowed);
    }
  }
  return taken;
}

// Settles a race between fuzzers that start together. The lock is an abstract socket, which the
// kernel frees when its process dies.
UniqueFd lock_core(std::size_t core) {
  UniqueFd lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX, {}};
  fmt::format_to(&address.sun_path[1], "braid-core-{}", core);
  const bool bound = bind(lock.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  return bound ? std::move(lock) : UniqueFd();
}

}  // namespace

CoreClaim::CoreClaim() {
  if (sched_getaffinity(0, sizeof before_, &before_) != 0 || CPU_COUNT(&before_) == 1) return;
  const cpu_set_t taken = cores_in_use();
  // The kernel has put this thread on a core with room, so that one comes first.
  const auto current = static_cast<std::size_t>(std::max(sched_getcpu(), 0));
  for (std::size_t step = 0; step < CPU_SETSIZE; ++step) {
    const std::size_t core = (current + step) % CPU_SETSIZE;
    if (!CPU_ISSET(core, &before_) || CPU_ISSET(core, &taken)) continue;
    lock_ = lock_core(core);
    if (!lock_) continue;
    cpu_set_t only{};
    CPU_SET(core, &only);
    sched_setaffinity(0, sizeof only, &only);
    return;
  }
}

CoreClaim::~CoreClaim() {
  if (lock_) sched_setaffinity(0, sizeof before_, &before_);
}

}  // namespace braid::executor_support
