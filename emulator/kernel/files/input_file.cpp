#include <braid/emulator/kernel/files/input_file.hpp>

#include <braid/base/files.hpp>
#include <braid/base/folder_tree.hpp>
#include <braid/emulator/kernel/time/clock.hpp>

namespace braid::runtime {
namespace {

constexpr mode_t input_mode = 0600;
constexpr timespec fixed_time{Clock::epoch_seconds, 0};

}  // namespace

bool InputFile::is(const struct stat& file) const {
  struct stat input{};
  return S_ISREG(file.st_mode) && stat(path_.c_str(), &input) == 0 && input.st_ino == file.st_ino &&
         input.st_dev == file.st_dev;
}

bool InputFile::touched_by(const Syscall& call) const {
  if (call.entry.ignores_contents) return false;
  struct stat file{};
  for (const Arg arg : call.entry.files) {
    if (arg != no_arg && fstat(call.int_arg(arg), &file) == 0 && is(file)) return true;
  }
  return std::ranges::any_of(std::array{call.path(0), call.path(1)}, [&](PathAt path) {
    return path.name != nullptr && fstatat(path.directory, path.name, &file, AT_EMPTY_PATH) == 0 &&
           is(file);
  });
}

bool InputFile::read_by(const Syscall& call) const {
  const SyscallEntry& entry = call.entry;
  const bool reads = entry.buffer.filled && entry.buffer.holds <= BufferArg::Holds::iovecs;
  return (reads || entry.opens || entry.changes_mappings || entry.count != no_arg) &&
         touched_by(call);
}

struct stat InputFile::status() {
  if (!status_) {
    stat(path_.c_str(), &status_.emplace());
    status_->st_atim = status_->st_mtim = status_->st_ctim = fixed_time;
  }
  constexpr std::uint64_t block_size = 512;
  status_->st_size = static_cast<off_t>(contents_.size());
  status_->st_blocks = static_cast<blkcnt_t>(page_ceiling(contents_.size()) / block_size);
  return *status_;
}

bool InputFile::disguise(struct stat& file) const {
  if (file.st_mtim.tv_sec != fixed_time.tv_sec || (file.st_mode & ALLPERMS) != input_mode ||
      !is(file)) {
    return false;
  }
  file.st_atim = file.st_ctim = fixed_time;
  return true;
}

void InputFile::write_to_disk() const {
  // Without O_TRUNC, which would free the pages only for the write to allocate them again.
  const UniqueFd file(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, input_mode));
  const auto size = static_cast<off_t>(contents_.size());
  const std::array times = {fixed_time, fixed_time};
  if (write(file.get(), contents_.data(), contents_.size()) != size ||
      ftruncate(file.get(), size) != 0 || futimens(file.get(), times.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the input to " + path_);
  }
}

void InputFile::repair() {
  status_.reset();
  struct stat file{};
  if (lstat(path_.c_str(), &file) == 0 && S_ISREG(file.st_mode)) {
    if ((file.st_mode & ALLPERMS) != input_mode) chmod(path_.c_str(), input_mode);
    return;
  }
  remove_tree(path_);
  write_to_disk();
}

}  // namespace braid::runtime
