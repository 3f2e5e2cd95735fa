// Makes the listing of a real folder agree with the overlay: it leaves out the files that the run
// has removed, and ends with those that the run has made.
#pragma once

#include <map>
#include <string>

#include <braid/emulator/containment/overlay.hpp>

namespace braid::runtime {

// The buffer of a getdents64 that the runtime answers.
class DirectoryEntries {
 public:
  explicit DirectoryEntries(Buffer buffer) : buffer_(buffer) {}

  // Returns false if it does not fit. `next` is the position after it.
  [[nodiscard]] bool add(std::string_view name, ino_t inode, off_t next, std::uint8_t type);
  [[nodiscard]] Result result() const { return size_ > 0 ? static_cast<Result>(size_) : -error_; }

 private:
  Buffer buffer_;
  std::uint64_t size_ = 0;
  int error_ = 0;
};

class Listings {
 public:
  explicit Listings(const Overlay& overlay) : overlay_(overlay) {}

  Result getdents(const Syscall& call);

 private:
  Result list_new_files(const Syscall& call, const std::string& folder, const std::string& copy);

  const Overlay& overlay_;
  std::map<int, std::string> last_listed_;  // For each descriptor, the last of the new files.
};

}  // namespace braid::runtime
