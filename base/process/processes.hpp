// What /proc says of other processes.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace braid {

struct ProcessUsage {
  bool blocked = false;
  pid_t parent = 0;
  std::chrono::milliseconds cpu_time{};
  std::uint64_t threads = 0;
  std::uint64_t resident = 0;
  std::uint64_t mapped = 0;
};

// All zeros if there is no such process.
[[nodiscard]] ProcessUsage usage_of(pid_t process);

// The proportional set size: like `resident`, but a shared page is divided among its processes, and
// pages of files on a disk do not count. It is slow to read.
[[nodiscard]] std::uint64_t memory_share_of(pid_t process);

// The files that the process has mapped as code: its program and its libraries.
[[nodiscard]] std::vector<std::string> code_files_of(pid_t process);

// Whether the process's working directory has been removed.
[[nodiscard]] bool has_lost_directory(pid_t process);

[[nodiscard]] std::vector<pid_t> all_processes();
[[nodiscard]] std::vector<pid_t> processes_in_group(pid_t group);
[[nodiscard]] std::vector<pid_t> processes_in_session(pid_t session);

// Whether a Unix socket has this name in /proc/net/unix, and no process of this session holds it.
[[nodiscard]] bool is_socket_of_other_session(const std::string& name);

// Parents come before their children.
[[nodiscard]] std::vector<pid_t> descendants_of(pid_t process);

void kill_with_descendants(pid_t process);

}  // namespace braid
