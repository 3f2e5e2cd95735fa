#include <braid/base/process/group_keeper.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include <braid/base/process/string_array.hpp>

namespace braid {

// A shell joins the group and waits for a pipe to close. A fork would hold on to the fuzzer's
// memory.
GroupKeeper::GroupKeeper(pid_t group) {
  std::array<int, 2> ends{-1, -1};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const UniqueFd reader(ends[0]);
  lifeline_ = UniqueFd(ends[1]);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, reader.get(), STDIN_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDOUT_FILENO);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);

  // A group with a stopped member gets SIGHUP when the fuzzer dies.
  const std::vector<std::string> words{"sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"};
  if (posix_spawn(&pid_, "/bin/sh", &files, &attributes, StringArray(words).get(), nullptr) != 0) {
    pid_ = 0;
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
}

GroupKeeper::~GroupKeeper() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

}  // namespace braid
