#include <braid/executors/qemu/runtime/file_journal.hpp>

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
  return call.number == TARGET_NR_rename || call.number == TARGET_NR_renameat ||
         call.number == TARGET_NR_renameat2;
}

bool creates(const Syscall& call) {
  switch (call.number) {
    case TARGET_NR_mkdir:
    case TARGET_NR_mkdirat:
    case TARGET_NR_mknod:
    case TARGET_NR_mknodat:
    case TARGET_NR_link:
    case TARGET_NR_linkat:
    case TARGET_NR_symlink:
    case TARGET_NR_symlinkat:
      return true;
    default:
      return renames(call) || (open_flags(call).value_or(0) & O_CREAT) != 0;
  }
}

bool exists(PathAt path) {
  struct stat file{};
  return fstatat(path.directory, path.name, &file, AT_SYMLINK_NOFOLLOW) == 0 || errno != ENOENT;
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
  const std::string name = absolute_name(path);
  const bool is_new = creates(call) && !exists(path);
  if (!is_new && !created_in_this_run(name)) {
    const Result result = call.pass_on();
    left_changes_ = left_changes_ || !failed(result);
    return result;
  }
  if (!is_new && !renames(call)) return call.pass_on();

  // Recorded first: the worker may be killed at any moment, and undoing what never happened fails
  // harmlessly. A run that has filled the journal may create no more.
  protocol::FileChange* change = changes_.claim();
  if (change == nullptr) return -ENOSPC;
  if (name.size() > protocol::Path::max_size) return -ENAMETOOLONG;
  change->created.set(name);
  change->renamed_from.set(renames(call) ? absolute_name(path_in(call, traits.paths[1])) : "");
  change->check = check_of(*change);
  const Result result = call.pass_on();
  if (failed(result)) change->check = 0;
  return result;
}

void FileJournal::undo() {
  for (protocol::FileChange& change : changes_.filled() | std::views::reverse) {
    if (std::exchange(change.check, 0) == check_of(change)) undo_change(change);
  }
  changes_.claimed.store(0, std::memory_order_relaxed);
  used_ = left_changes_ = false;
}

bool FileJournal::created_in_this_run(std::string_view path) {
  return std::ranges::any_of(changes_.filled(), [&](const protocol::FileChange& change) {
    return change.check != 0 && change.renamed_from.get().empty() && change.created.get() == path;
  });
}

}  // namespace braid::runtime
