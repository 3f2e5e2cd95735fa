#include <braid/emulator/containment/listings.hpp>

#include <dirent.h>

#include <algorithm>

#include <braid/base/folder_tree.hpp>

namespace braid::runtime {
namespace {

// Returns the size of the entries that are left.
Result drop_removed(std::uint8_t* entries, Result size, const std::string& copy) {
  Result kept = 0;
  for (Result at = 0; at < size;) {
    const auto* entry = reinterpret_cast<const dirent64*>(entries + at);
    const std::uint16_t length = guest_order(entry->d_reclen);
    if (!Overlay::marks_removal(copy + entry->d_name)) {
      std::memmove(entries + kept, entry, length);
      kept += length;
    }
    at += length;
  }
  return kept;
}

}  // namespace

bool DirectoryEntries::add(std::string_view name, ino_t inode, off_t next, std::uint8_t type) {
  const auto length =
      static_cast<std::uint16_t>((offsetof(dirent64, d_name) + name.size() + 8) & ~7UL);
  dirent64 entry{guest_order(inode), guest_order(next), guest_order(length), type, {}};
  name.copy(entry.d_name, NAME_MAX);
  if (size_ + length > buffer_.size) {
    error_ = EINVAL;
  } else if (!write_guest(buffer_.address + size_, bytes_in(entry).first(length))) {
    error_ = EFAULT;
  } else {
    size_ += length;
  }
  return error_ == 0;
}

Result Listings::getdents(const Syscall& call) {
  const int fd = call.int_arg(0);
  if (lseek(fd, 0, SEEK_CUR) == 0) {
    const MemoryLock lock;
    last_listed_.erase(fd);
  }
  if (!overlay_.in_use()) return call.pass_on();
  const std::string folder = PathAt{fd, ""}.absolute() + '/';
  const std::string copy = overlay_.copy_of({folder});
  if (access(copy.c_str(), F_OK) != 0) return call.pass_on();
  for (;;) {
    const Result size = call.pass_on();
    if (size <= 0) return size == 0 ? list_new_files(call, folder, copy) : size;
    if (const Result kept = drop_removed(host_bytes(call.args[1]), size, copy)) return kept;
  }
}

// They go in order of their names, so that the last one says how far the listing has come.
Result Listings::list_new_files(const Syscall& call, const std::string& folder,
                                const std::string& copy) {
  std::vector<std::string> names = names_in(copy);
  std::ranges::sort(names);
  const MemoryLock lock;
  std::string& last = last_listed_[call.int_arg(0)];
  DirectoryEntries entries(call.buffer());
  for (const std::string& name : names) {
    struct stat file{};
    if (name <= last || lstat((folder + name).c_str(), &file) == 0 ||
        lstat((copy + name).c_str(), &file) != 0) {
      continue;
    }
    const auto type = static_cast<std::uint8_t>(IFTODT(file.st_mode));
    if (!entries.add(name, file.st_ino, INT32_MAX, type)) break;
    last = name;
  }
  return entries.result();
}

}  // namespace braid::runtime
