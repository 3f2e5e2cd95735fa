// Ends a process group when the fuzzer dies, by SIGKILL too. The kernel would end only the fuzzer's
// own children, and leave theirs.
#pragma once

#include <sys/types.h>

#include <braid/base/files.hpp>

namespace braid {

class GroupKeeper {
 public:
  // Does nothing if the group has gone, or the machine has no shell.
  explicit GroupKeeper(pid_t group);
  ~GroupKeeper();
  GroupKeeper(const GroupKeeper&) = delete;
  GroupKeeper& operator=(const GroupKeeper&) = delete;

 private:
  UniqueFd lifeline_;
  pid_t pid_ = 0;
};

}  // namespace braid
