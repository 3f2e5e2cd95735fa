#include <braid/emulator/kernel/files/descriptors.hpp>

#include <linux/magic.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <utility>

#include <braid/base/files.hpp>
#include <braid/base/path_text.hpp>

namespace braid::runtime {
namespace {

using Kind = OpenFile::Kind;

// A real table has one open file of each kind, at the kind's own index.
constexpr std::uint8_t kind_count = 7;

Kind kind_of(int fd, const InputFile& input, bool discard_output) {
  struct stat file{};
  fstat(fd, &file);
  if (input.is(file)) return Kind::input;
  if (!S_ISCHR(file.st_mode)) return Kind::kernel;
  if (file.st_rdev == makedev(1, 8) || file.st_rdev == makedev(1, 9)) return Kind::random;
  if (file.st_rdev != makedev(1, 3)) return Kind::kernel;
  if ((fcntl(fd, F_GETFL) & O_SYNC) == marks_output) return Kind::output;
  return fd == STDERR_FILENO && discard_output ? Kind::errors : Kind::discarded;
}

void close_between(int first, int end) {
  if (first >= end) return;
  if (close_range(static_cast<unsigned>(first), static_cast<unsigned>(end - 1), 0) == 0) return;
  for (const int fd : open_descriptors()) {  // Before Linux 5.9.
    if (fd >= first && fd < end) ::close(fd);
  }
}

std::optional<short> lasting_events_of(int fd) {
  pollfd state{fd, POLLIN | POLLOUT | POLLPRI | POLLRDNORM | POLLWRNORM | POLLRDHUP, 0};
  if (depends_on_others(fd, false) || poll(&state, 1, 0) < 0) return std::nullopt;
  return state.revents;
}

}  // namespace

bool depends_on_others(int fd, bool has_connections) {
  struct statfs system{};
  if (fstatfs(fd, &system) != 0) return false;
  const bool may_be_connected =
      system.f_type == SOCKFS_MAGIC || system.f_type == ANON_INODE_FS_MAGIC;
  return may_be_connected ? has_connections : system.f_type != PIPEFS_MAGIC;
}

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

void Descriptors::take_snapshot(const InputFile& input, bool discard_output,
                                std::string_view scratch) {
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
    Original original{fd, (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0, fcntl(fd, F_GETFL),
                      lseek(fd, 0, SEEK_CUR)};
    fcntl(fd, F_GETOWN_EX, &original.owner);
    original.signal = fcntl(fd, F_GETSIG);
    original.note_locks();
    original.note_contents();
    const std::string path = PathAt{fd, ""}.absolute();
    if (is_under(path, scratch) && path != input.path()) original.scratch_path = path;
    originals_.push_back(original);
    if (dup3(fd, end_of_copies_++, O_CLOEXEC) < 0) {
      throw std::system_error(errno, std::generic_category(), "cannot copy a descriptor");
    }
    if (fd >= table_size) continue;
    if (Log* log = log_for(original, scratch)) {
      slot(fd) = {static_cast<std::uint8_t>(table_.files.size()), original.close_on_exec};
      table_.files.push_back({Kind::log, original.flags, original.position, &log->file, fd, log});
      continue;
    }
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
    if (kind == Kind::kernel) table_.files.back().lasting_events = lasting_events_of(fd);
  }
  at_snapshot_ = table_;
}

// Each descriptor has had a file of its own so far. The duplicates of an end take the first one's.
void Descriptors::describe(const PrivateHandle& handle) {
  const auto found = std::ranges::find_if(table_.files, [&](const OpenFile& each) {
    return each.kind == Kind::object && each.object == handle.object && each.end == handle.end;
  });
  Slot& own = slot(handle.fd);
  if (found != table_.files.end())
    own.file = static_cast<std::uint8_t>(found - table_.files.begin());
  own.close_on_exec = handle.close_on_exec;
  table_.files[own.file] = {
      .kind = Kind::object, .flags = handle.flags, .object = handle.object, .end = handle.end};
  at_snapshot_ = table_;
}

// A line is like "lock: 1: OFDLCK ADVISORY READ -1 08:01:42 0 EOF". A classic POSIX lock belongs to
// a process, and so stays with the supervisor.
void Descriptors::Original::note_locks() {
  std::ifstream information("/proc/self/fdinfo/" + std::to_string(fd));
  for (std::string line; std::getline(information, line);) {
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (words.size() != 9 || words[0] != "lock:") continue;
    const bool writes = words[4] == "WRITE";
    if (words[2] == "FLOCK") whole_lock = writes ? LOCK_EX : LOCK_SH;
    if (words[2] != "OFDLCK") continue;
    struct flock& range = range_locks.emplace_back();
    range.l_type = writes ? F_WRLCK : F_RDLCK;
    range.l_start = std::stoll(words[7]);
    range.l_len = words[8] == "EOF" ? 0 : std::stoll(words[8]) - range.l_start + 1;
  }
}

Log* Descriptors::log_for(const Original& original, std::string_view scratch) {
  struct stat file{};
  const std::string path = opens_log(original.flags) ? PathAt{original.fd, ""}.absolute() : "";
  if (!is_under(path, scratch) || stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) {
    return nullptr;
  }
  Log& log = logs_[path];
  log.file.host_path = path;
  return &log;
}

// It goes by names, because a log gets another inode if a run removes it.
bool Descriptors::may_be_unwritten(const CachedFile& file) const {
  return std::ranges::any_of(logs_, [&](const auto& each) {
    const std::string_view path = each.first;
    return !each.second.unwritten.empty() &&
           (file.is_link || file.host_path.ends_with(path.substr(path.rfind('/') + 1)));
  });
}

void Descriptors::restore() {
  for (auto& [path, log] : logs_) log.unwritten.clear();
  if (!virtual_) {
    close_all();
    for (const Original& original : originals_) {
      dup3(copy_of(original.fd), original.fd, original.close_on_exec ? O_CLOEXEC : 0);
    }
    rewind_originals();
  }
  table_ = at_snapshot_;
}

void Descriptors::rewind_originals() const {
  for (const Original& original : originals_) {
    if ((original.flags & O_PATH) != 0) continue;  // Such as a placeholder. It has no state.
    fcntl(original.fd, F_SETFL, original.flags);
    fcntl(original.fd, F_SETOWN_EX, &original.owner);
    fcntl(original.fd, F_SETSIG, original.signal);
    flock(original.fd, original.whole_lock | LOCK_NB);
    struct flock everything{};
    everything.l_type = F_UNLCK;
    fcntl(original.fd, F_OFD_SETLK, &everything);
    for (const struct flock& range : original.range_locks) fcntl(original.fd, F_OFD_SETLK, &range);
    // What has been written to one of the user's own files stays, as for --show-output.
    const bool rewinds = (original.flags & O_ACCMODE) == O_RDONLY ||
                         !original.scratch_path.empty() || original.contents;
    if (rewinds && original.position >= 0) lseek(original.fd, original.position, SEEK_SET);
  }
}

void Descriptors::Original::note_contents() {
  constexpr off_t largest = 64 << 20;
  struct stat file{};
  if (fd <= STDERR_FILENO || (flags & O_ACCMODE) == O_RDONLY || fstat(fd, &file) != 0 ||
      !S_ISREG(file.st_mode) || file.st_nlink != 0 || file.st_size > largest) {
    return;
  }
  const UniqueFd reader(::open(("/proc/self/fd/" + std::to_string(fd)).c_str(), O_RDONLY));
  contents.emplace(static_cast<std::size_t>(file.st_size));
  if (pread(reader.get(), contents->data(), contents->size(), 0) != file.st_size) contents.reset();
}

// A server's snapshot cannot come before it opens its files. One that an earlier run has removed or
// renamed has been made again, and is opened again here. A time of zero marks unchanged contents.
void Descriptors::mend(const Original& original) const {
  const bool is_named = !original.scratch_path.empty() && !logs_.contains(original.scratch_path);
  struct stat file{};
  if ((!is_named && !original.contents) || fstat(original.fd, &file) != 0) return;
  if (original.contents) {
    if (file.st_mtim.tv_sec == 0) return;
    fcntl(original.fd, F_SETFL, original.flags & ~O_APPEND);
    std::ignore = ftruncate(original.fd, std::ssize(*original.contents));
    std::ignore = pwrite(original.fd, original.contents->data(), original.contents->size(), 0);
    fcntl(original.fd, F_SETFL, original.flags);
    futimens(original.fd, std::array<timespec, 2>{}.data());
  } else if (file.st_nlink == 0) {
    const UniqueFd again(::open(original.scratch_path.c_str(), original.flags));
    if (!again) return;
    lseek(again.get(), original.position, SEEK_SET);
    dup3(again.get(), original.fd, original.close_on_exec ? O_CLOEXEC : 0);
    dup3(again.get(), copy_of(original.fd), O_CLOEXEC);
  }
}

void Descriptors::make_real() {
  if (!std::exchange(virtual_, false)) return;
  for (const Original& original : originals_) mend(original);
  for (const auto& [path, log] : logs_) {
    if (log.unwritten.empty()) continue;
    const UniqueFd file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    std::ignore = write(file.get(), log.unwritten.data(), log.unwritten.size());
  }
  for (int fd = 0; fd < table_size; ++fd) make_slot_real(fd);
  for (int fd = 0; fd < table_size; ++fd) {
    const OpenFile* file = find(fd);
    if (file != nullptr) note(fd, file->kind);
  }
}

void Descriptors::make_slot_real(int fd) {
  const Slot now = slot(fd);
  // A log is opened again, because an earlier run may have removed the one that was open.
  const bool changed = now != at_snapshot_.slots[static_cast<std::size_t>(fd)] ||
                       (now.file != closed && table_.files[now.file].kind == Kind::log);
  if (now.file == closed) {
    if (changed) ::close(fd);
    return;
  }
  const OpenFile& file = table_.files[now.file];
  // Anything will do to keep the number until the object has been made.
  if (file.kind == Kind::object) {
    if (changed) dup3(first_copy_, fd, O_CLOEXEC);
    return;
  }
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

bool Descriptors::has_lost_file() const {
  return std::ranges::any_of(originals_, [&](const Original& original) {
    if (original.scratch_path.empty() || logs_.contains(original.scratch_path)) return false;
    struct stat open{};
    struct stat named{};
    return fstat(copy_of(original.fd), &open) != 0 ||
           lstat(original.scratch_path.c_str(), &named) != 0 || open.st_ino != named.st_ino;
  });
}

void Descriptors::close_all() {
  close_between(0, first_copy_);
  close_between(end_of_copies_, INT_MAX);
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
  const std::size_t index = unused_file();
  if (fd >= table_size || index >= closed) return std::nullopt;
  slot(fd) = {static_cast<std::uint8_t>(index), (file.flags & O_CLOEXEC) != 0};
  (index < table_.files.size() ? table_.files[index] : table_.files.emplace_back()) = file;
  return fd;
}

// The snapshot's own stay, since they tell which slots have changed.
std::size_t Descriptors::unused_file() const {
  if (table_.files.size() < closed) return table_.files.size();
  std::size_t index = at_snapshot_.files.size();
  while (index < closed && std::ranges::count(table_.slots, index, &Slot::file) > 0) ++index;
  return index;
}

bool Descriptors::has_duplicate(int fd) {
  return std::ranges::count(table_.slots, slot(fd).file, &Slot::file) > 1;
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
  const bool stream = kind == Kind::discarded || kind == Kind::errors || kind == Kind::output ||
                      kind == Kind::random;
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
