#include <braid/emulator/kernel/files/descriptors.hpp>

#include <sys/file.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>

#include <filesystem>
#include <utility>

namespace braid::runtime {
namespace {

using Kind = OpenFile::Kind;

// A real table has one open file of each kind, at the kind's own index.
constexpr std::uint8_t kind_count = 6;

Kind kind_of(int fd, const InputFile& input, bool discard_output) {
  struct stat file{};
  fstat(fd, &file);
  if (input.is(file)) return Kind::input;
  if (!S_ISCHR(file.st_mode)) return Kind::kernel;
  if (file.st_rdev == makedev(1, 8) || file.st_rdev == makedev(1, 9)) return Kind::random;
  if (file.st_rdev != makedev(1, 3)) return Kind::kernel;
  return fd == STDERR_FILENO && discard_output ? Kind::errors : Kind::discarded;
}

void close_between(int first, int end) {
  if (first >= end) return;
  if (close_range(static_cast<unsigned>(first), static_cast<unsigned>(end - 1), 0) == 0) return;
  for (const int fd : open_descriptors()) {  // Before Linux 5.9.
    if (fd >= first && fd < end) ::close(fd);
  }
}

}  // namespace

std::vector<int> open_descriptors() {
  std::vector<int> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    found.push_back(std::stoi(entry.path().filename()));
  }
  std::erase_if(found, [](int fd) { return fcntl(fd, F_GETFD) < 0; });  // The listing's own.
  std::ranges::sort(found);
  return found;
}

void Descriptors::survey(const InputFile& input, bool discard_output) {
  table_ = {};
  for (std::uint8_t kind = 0; kind < kind_count; ++kind) {
    table_.files.push_back({.kind = Kind{kind}, .flags = O_RDWR});
  }
  for (const int fd : open_descriptors()) note(fd, kind_of(fd, input, discard_output));
}

void Descriptors::take_snapshot(const InputFile& input, bool discard_output) {
  const std::vector<int> open = open_descriptors();
  // As high as a program that uses select() could go, or above its own.
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const int count = static_cast<int>(open.size());
  first_copy_ = std::max(static_cast<int>(std::min<rlim_t>(limit.rlim_cur, FD_SETSIZE)) - count,
                         open.empty() ? 0 : open.back() + 1);
  end_of_copies_ = first_copy_;

  survey(input, discard_output);
  std::uint8_t standard_input = closed;
  for (const int fd : open) {
    const Original original{fd, (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0, fcntl(fd, F_GETFL),
                            lseek(fd, 0, SEEK_CUR)};
    originals_.push_back(original);
    if (dup3(fd, end_of_copies_++, O_CLOEXEC) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot copy a descriptor");
    }
    if (fd >= table_size) continue;
    const bool is_log = opens_log(original.flags) && (discard_output || fd > STDERR_FILENO);
    const Kind kind = is_log ? Kind::discarded : kind_of(fd, input, discard_output);
    // Opening the input would have led to the snapshot, so all its descriptors are duplicates.
    if (kind == Kind::input && standard_input != closed) {
      slot(fd) = {standard_input, original.close_on_exec};
      continue;
    }
    slot(fd) = {static_cast<std::uint8_t>(table_.files.size()), original.close_on_exec};
    if (kind == Kind::input) standard_input = slot(fd).file;
    table_.files.push_back({.kind = kind, .flags = original.flags, .original = fd});
  }
  at_snapshot_ = table_;
}

void Descriptors::restore() {
  if (!virtual_) {
    close_between(0, first_copy_);
    close_between(end_of_copies_, INT_MAX);
    bridge_forget_descriptor_types();
    for (const Original& original : originals_) {
      dup3(copy_of(original.fd), original.fd, original.close_on_exec ? O_CLOEXEC : 0);
    }
    rewind_originals();
  }
  table_ = at_snapshot_;
}

void Descriptors::rewind_originals() const {
  for (const Original& original : originals_) {
    const bool known = original.fd < table_size;
    const std::size_t file =
        known ? at_snapshot_.slots[static_cast<std::size_t>(original.fd)].file : 0;
    const Kind kind = at_snapshot_.files[file].kind;
    if (kind != Kind::kernel && kind != Kind::input) continue;
    fcntl(original.fd, F_SETFL, original.flags);
    flock(original.fd, LOCK_UN);
    // The only files open for writing are the user's own, for --show-output.
    const bool reads = (original.flags & O_ACCMODE) == O_RDONLY;
    if (reads && original.position >= 0) lseek(original.fd, original.position, SEEK_SET);
  }
}

void Descriptors::make_real() {
  if (!std::exchange(virtual_, false)) return;
  for (int fd = 0; fd < table_size; ++fd) make_slot_real(fd);
  for (int fd = 0; fd < table_size; ++fd) {
    const OpenFile* file = find(fd);
    if (file != nullptr) note(fd, file->kind);
  }
}

void Descriptors::make_slot_real(int fd) {
  const Slot now = slot(fd);
  const bool changed = now != at_snapshot_.slots[static_cast<std::size_t>(fd)];
  if (now.file == closed) {
    if (changed) ::close(fd);
    return;
  }
  const OpenFile& file = table_.files[now.file];
  const int first = static_cast<int>(std::ranges::find(table_.slots, now.file, &Slot::file) -
                                     table_.slots.begin());
  const int on_exec = now.close_on_exec ? O_CLOEXEC : 0;
  if (changed && file.file == nullptr) {
    dup3(copy_of(file.original), fd, on_exec);
  } else if (changed && first < fd) {
    dup3(first, fd, on_exec);
  } else if (changed) {
    const int opened = ::open(file.file->host_path.c_str(), (file.flags & ~O_CLOEXEC) | on_exec);
    if (opened != fd) {
      dup3(opened, fd, on_exec);
      ::close(opened);
    }
  }
  if (first == fd && file.position != 0) lseek(fd, file.position, SEEK_SET);
}

void Descriptors::close_copies() {
  close_between(first_copy_, end_of_copies_);
  end_of_copies_ = first_copy_;
}

OpenFile* Descriptors::find(int fd) {
  if (fd < 0 || fd >= table_size || slot(fd).file == closed) return nullptr;
  return &table_.files[slot(fd).file];
}

Answer Descriptors::open(const OpenFile& file) {
  const int fd = lowest_closed(0);
  if (fd >= table_size || table_.files.size() >= closed) return std::nullopt;
  slot(fd) = {static_cast<std::uint8_t>(table_.files.size()), (file.flags & O_CLOEXEC) != 0};
  table_.files.push_back(file);
  return fd;
}

Answer Descriptors::duplicate(int fd, int lowest, bool close_on_exec) {
  const int target = lowest < 0 ? table_size : lowest_closed(lowest);
  if (target >= table_size) return std::nullopt;
  duplicate_onto(fd, target, close_on_exec);
  return target;
}

void Descriptors::duplicate_onto(int fd, int target, bool close_on_exec) {
  slot(target) = {slot(fd).file, close_on_exec};
}

void Descriptors::close(int fd) {
  if (fd >= 0 && fd < table_size) slot(fd) = {};
}

void Descriptors::note(int fd, Kind kind) {
  if (fd < 0 || fd >= table_size) return;
  // The kernel now has the position in a file, so only streams can still be answered.
  const bool stream = kind == Kind::discarded || kind == Kind::errors || kind == Kind::random;
  slot(fd) = {stream ? static_cast<std::uint8_t>(kind) : closed, false};
}

int Descriptors::lowest_closed(int lowest) {
  while (lowest < table_size && slot(lowest).file != closed) ++lowest;
  return lowest;
}

int Descriptors::copy_of(int original) const {
  return first_copy_ + static_cast<int>(std::ranges::find(originals_, original, &Original::fd) -
                                        originals_.begin());
}

}  // namespace braid::runtime
