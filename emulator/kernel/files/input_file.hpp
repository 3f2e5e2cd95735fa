// The input of the current run. It stays in shared memory, and is written to its file only if the
// guest does something with it that the runtime leaves to the kernel.
#pragma once

#include <sys/stat.h>

#include <string>

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

class InputFile {
 public:
  explicit InputFile(std::string_view path) : path_(path) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] ByteView contents() const { return contents_; }
  void set_contents(ByteView contents) { contents_ = contents; }

  // Whether `file` is the input, by whatever name it was reached.
  [[nodiscard]] bool is(const struct stat& file) const;

  // Whether the call names the input, or reads through a descriptor that is open to it. Checking
  // or resolving its name does not count, since programs often do that long before they need it.
  [[nodiscard]] bool touched_by(const Syscall& call) const;
  // The same, but not for a call that only asks about it.
  [[nodiscard]] bool read_by(const Syscall& call) const;

  // As stat would describe it, but with times that repeat.
  [[nodiscard]] struct stat status();

  // Gives the host's status of a file those times, if it is the input and the run has not changed
  // that. Writing the input to the disk has set one of them, and reading it may set another.
  [[nodiscard]] bool disguise(struct stat& file) const;

  void write_to_disk() const;

  // After a run that may have removed or replaced the file.
  void repair();

 private:
  std::string path_;
  ByteView contents_;
  std::optional<struct stat> status_;
};

}  // namespace braid::runtime
