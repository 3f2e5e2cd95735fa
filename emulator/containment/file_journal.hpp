// Removes the files that a run creates, and gives back those that it renames, removes or replaces.
//
// The record is in shared memory, so it includes what children did and survives a worker's death.
// What a run writes into a file that was there before stays, as it would natively.
#pragma once

#include <sys/stat.h>

#include <string>

#include <braid/emulator/kernel/syscall_table.hpp>

namespace braid::runtime {

class FileJournal {
 public:
  explicit FileJournal(protocol::Channel& channel)
      : channel_(channel), changes_(channel.file_changes) {}

  // Whether the call could change a file, or which files there are.
  [[nodiscard]] static bool concerns(const Syscall& call, const Traits& traits);

  // Makes such a call, and records how to undo it.
  Result call(const Syscall& call, const Traits& traits);

  void undo();

  // Whether a run since the last `undo` made such a call, and whether that left a lasting change.
  [[nodiscard]] bool used() const { return used_; }
  [[nodiscard]] bool left_changes() const { return left_changes_; }

 private:
  protocol::FileChange* record(const std::string& created, const std::string& renamed_from);
  Result record_and_call(const Syscall& call, const Traits& traits);
  Result spare_and_call(const Syscall& call, const Traits& traits, const std::string& name);
  [[nodiscard]] bool created_in_this_run(const struct stat& file);

  protocol::Channel& channel_;
  decltype(protocol::Channel::file_changes)& changes_;
  bool used_ = false;
  bool left_changes_ = false;
};

// A name for the path that still holds after a change of directory. Its last part is not followed.
[[nodiscard]] std::string absolute_name(PathAt path);

}  // namespace braid::runtime
