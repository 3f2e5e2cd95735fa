#include <braid/emulator/containment/file_journal.hpp>

#include <sys/stat.h>

#include <filesystem>
#include <ranges>
#include <utility>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;

std::uint64_t check_of(const protocol::FileChange& change) {
  return content_hash(view_of(change.created.get())) ^
         content_hash(view_of(change.renamed_from.get())) << 1;
}

bool renames(const Syscall& call) {
  return call.number == SYS_rename || call.number == SYS_renameat || call.number == SYS_renameat2;
}

bool creates(const Syscall& call) {
  switch (call.number) {
    case SYS_mkdir:
    case SYS_mkdirat:
    case SYS_mknod:
    case SYS_mknodat:
    case SYS_link:
    case SYS_linkat:
    case SYS_symlink:
    case SYS_symlinkat:
    case SYS_bind:
      return true;
    default:
      return (open_flags(call).value_or(0) & O_CREAT) != 0;
  }
}

// From whatever file has the call's first path.
bool takes_name_away(const Syscall& call) {
  if (call.number == SYS_renameat2) return call.int_arg(4) == 0;
  if (call.number == SYS_unlinkat) return call.int_arg(2) == 0;
  return call.number == SYS_unlink || renames(call);
}

std::optional<struct stat> status_of(PathAt path) {
  struct stat file{};
  const bool exists =
      path.name != nullptr && fstatat(path.directory, path.name, &file, AT_SYMLINK_NOFOLLOW) == 0;
  return exists ? std::optional(file) : std::nullopt;
}

void undo_change(const protocol::FileChange& change) {
  const fs::path created = change.created.get();
  const fs::path renamed_from = change.renamed_from.get();
  const auto attempt = [&] {
    return renamed_from.empty() ? std::remove(created.c_str())
                                : renameat2(AT_FDCWD, created.c_str(), AT_FDCWD,
                                            renamed_from.c_str(), RENAME_NOREPLACE);
  };
  if (attempt() == 0 || errno != EACCES) return;
  // An archiver may have made the folder read-only once it had filled it.
  std::error_code ignored;
  fs::permissions(created.parent_path(), fs::perms::owner_all, fs::perm_options::add, ignored);
  attempt();
}

}  // namespace

std::string absolute_name(PathAt path) {
  std::error_code error;
  fs::path name = path.name != nullptr ? path.name : "";
  if (name.is_relative()) {
    const fs::path base =
        path.directory == AT_FDCWD
            ? fs::current_path(error)
            : fs::read_symlink("/proc/self/fd/" + std::to_string(path.directory), error);
    name = name.empty() ? base : base / name;
  }
  if (!name.has_filename()) name = name.parent_path();
  return name;
}

bool FileJournal::concerns(const Syscall& call, const Traits& traits) {
  if (traits.effect == Effect::file_system) return true;
  if (call.number == SYS_bind) return traits.paths[0].path != Traits::no_arg;
  const int flags = open_flags(call).value_or(O_RDONLY);
  if ((flags & O_ACCMODE) == O_RDONLY && (flags & (O_CREAT | O_TRUNC)) == 0) return false;
  const PathAt path = path_in(call, traits.paths[0]);
  struct stat file{};
  if (path.name == nullptr) return false;
  if (fstatat(path.directory, path.name, &file, 0) != 0) return (flags & O_CREAT) != 0;
  return !S_ISCHR(file.st_mode) && !S_ISFIFO(file.st_mode);
}

Result FileJournal::call(const Syscall& call, const Traits& traits) {
  used_ = true;
  const PathAt path = path_in(call, traits.paths[0]);
  if (path.name == nullptr) return call.pass_on();
  const std::optional<struct stat> file = status_of(path);
  const bool was_there = file && !created_in_this_run(*file);

  if (was_there && !S_ISDIR(file->st_mode) && takes_name_away(call)) {
    return spare_and_call(call, traits, absolute_name(path));
  }
  if (renames(call) ? !was_there : (!file && creates(call))) return record_and_call(call, traits);
  const Result result = call.pass_on();
  left_changes_ = left_changes_ || (was_there && !failed(result));
  return result;
}

// Before the change, because the worker may be killed at any moment, and undoing what never
// happened fails harmlessly. Null if the run has filled the journal.
protocol::FileChange* FileJournal::record(const std::string& created,
                                          const std::string& renamed_from) {
  if (std::max(created.size(), renamed_from.size()) > protocol::Path::max_size) return nullptr;
  protocol::FileChange* change = changes_.claim();
  if (change == nullptr) {
    channel_.current_job().over_quota = true;
    return nullptr;
  }
  change->created.set(created);
  change->renamed_from.set(renamed_from);
  change->inode = {};
  change->check = check_of(*change);
  return change;
}

Result FileJournal::record_and_call(const Syscall& call, const Traits& traits) {
  const PathAt path = path_in(call, traits.paths[0]);
  protocol::FileChange* change = record(
      absolute_name(path), renames(call) ? absolute_name(path_in(call, traits.paths[1])) : "");
  if (change == nullptr) return -ENOSPC;
  const Result result = call.pass_on();
  if (failed(result)) {
    change->check = 0;
  } else if (traits.paths[1].path == Traits::no_arg) {  // Not just another name for an old file.
    if (const auto file = status_of(path)) change->inode = {file->st_dev, file->st_ino};
  }
  return result;
}

// A file that was there before is not removed or replaced, but hidden until the end of the run.
Result FileJournal::spare_and_call(const Syscall& call, const Traits& traits,
                                   const std::string& name) {
  if (renames(call) && !status_of(path_in(call, traits.paths[1]))) return call.pass_on();
  const std::string hidden = fs::path(name).replace_filename(
      ".braid-kept-" + std::to_string(getpid()) + "-" + std::to_string(changes_.claimed.load()));
  protocol::FileChange* change = record(hidden, name);
  if (change == nullptr) return -ENOSPC;
  if (rename(name.c_str(), hidden.c_str()) != 0) return -errno;
  if (!renames(call)) return 0;
  const Result result = record_and_call(call, traits);
  if (failed(result)) {
    undo_change(*change);
    change->check = 0;
  }
  return result;
}

void FileJournal::undo() {
  for (protocol::FileChange& change : changes_.filled() | std::views::reverse) {
    if (std::exchange(change.check, 0) == check_of(change)) undo_change(change);
  }
  changes_.claimed.store(0, std::memory_order_relaxed);
  used_ = left_changes_ = false;
}

bool FileJournal::created_in_this_run(const struct stat& file) {
  const std::array<std::uint64_t, 2> inode = {file.st_dev, file.st_ino};
  const auto changes = changes_.filled();
  return std::ranges::find(changes, inode, &protocol::FileChange::inode) != changes.end();
}

}  // namespace braid::runtime
