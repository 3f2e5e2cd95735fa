#include <braid/executors/containment/file_calls.hpp>

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstdio>

#include <braid/base/path_text.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

long result_of(int returned) { return returned < 0 ? -errno : returned; }

// Opens the path with O_PATH. It follows none of /proc's magic links, since "self" would mean the
// fuzzer.
UniqueFd resolve(const UniqueFd& start, const std::string& path) {
  open_how how{O_PATH | O_CLOEXEC, 0, RESOLVE_NO_MAGICLINKS};
  return UniqueFd(
      static_cast<int>(syscall(SYS_openat2, start.get(), path.c_str(), &how, sizeof how)));
}

std::optional<WorkingDirectory::Change> change_by(bool creates, bool writes, int flags) {
  using enum WorkingDirectory::Change;
  if (writes) return (flags & O_TRUNC) != 0 ? all_contents : contents;
  return creates ? std::optional(name) : std::nullopt;
}

fs::file_type type_at(const fs::path& name) {
  std::error_code ignored;
  return fs::symlink_status(name, ignored).type();
}

Verdict open_instead(const HeldCall& call, const fs::path& real, int flags, mode_t mode) {
  // Opening a pipe can block, and the target must follow a link of its own under its own rules.
  const fs::file_type type = type_at(real);
  if (type == fs::file_type::fifo || type == fs::file_type::symlink || (flags & O_PATH) != 0) {
    return {};
  }
  const UniqueFd file(open(real.c_str(), flags | O_NOFOLLOW | O_CLOEXEC, mode));
  return file ? call.hand_over(file, (flags & O_CLOEXEC) != 0) : -errno;
}

}  // namespace

UniqueFd FileCalls::look_up(const HeldCall& call, int directory, const std::string& path) const {
  for (const std::string_view descriptors : {"/proc/self/fd/", "/dev/fd/"}) {
    if (!path.starts_with(descriptors)) continue;
    const std::string number = path.substr(descriptors.size());
    if (number.empty() || number.find_first_not_of("0123456789") != std::string::npos) continue;
    return UniqueFd(open(call.link_to(std::atoi(number.c_str())).c_str(), O_PATH | O_CLOEXEC));
  }
  const UniqueFd start(
      path.starts_with('/') ? -1 : open(call.link_to(directory).c_str(), O_PATH | O_CLOEXEC));
  if (UniqueFd file = resolve(start, path); file) return file;
  const int error = errno;
  // A temporary name leads through /proc.
  fs::path passed = path.starts_with('/') ? "/" : ".";
  for (std::string rest = path; !rest.empty();) {
    const fs::path part = next_part(rest);
    const fs::path name = path_of(resolve(start, passed)) / part;
    if (names_.is_own(name)) return resolve(start, names_.file_for(name).native() + rest);
    passed /= part;
  }
  errno = error;
  return {};
}

// Returns the path with all links resolved, except in its last component. Empty if its folder does
// not exist.
fs::path FileCalls::name_to_change(const HeldCall& call, const std::optional<Path>& path,
                                   std::optional<Change> change) const {
  if (!path) return {};
  if (std::error_code gone; change) {
    directory_.prepare_for(*change,
                           fs::read_symlink(call.link_to(path->directory), gone) / path->text);
  }
  const fs::path given = path->text.substr(0, path->text.find_last_not_of('/') + 1);
  const fs::path last = given.filename();
  if (last.empty() || last == "." || last == "..") return {};
  const fs::path folder =
      path_of(look_up(call, path->directory, given.has_parent_path() ? given.parent_path() : "."));
  return folder.empty() ? folder : folder / last;
}

Verdict FileCalls::answer(const HeldCall& call) const {
  const std::string_view name = call.name();
  if (name.starts_with("open") || name == "creat") return open_file(call);
  if (name.starts_with("rename") || name.starts_with("link")) return move_or_link(call);
  if (!name.starts_with("truncate")) return change_name(call);
  unsigned next = 0;
  return guard_truncation(call, call.next_path(next));
}

Verdict FileCalls::open_file(const HeldCall& call) const {
  unsigned next = 0;
  const std::optional<Path> path = call.next_path(next);
  const int flags = call.name() == "creat" ? O_CREAT | O_WRONLY | O_TRUNC : call.int_arg(next++);
  const auto mode = static_cast<mode_t>(call.arg(next));
  if (path && (flags & O_TMPFILE) == O_TMPFILE) {
    if (!names_.is_shared(path_of(look_up(call, path->directory, path->text)))) return {};
    const UniqueFd file(open(names_.file_for({}).c_str(), flags | O_CLOEXEC, mode));
    return file ? call.hand_over(file, (flags & O_CLOEXEC) != 0) : -errno;
  }

  const bool creates = (flags & O_CREAT) != 0;
  const bool writes = (flags & O_ACCMODE) == O_WRONLY || (flags & O_ACCMODE) == O_RDWR;
  const bool needs_new = creates && (flags & O_EXCL) != 0;
  const fs::path name = name_to_change(call, path, change_by(creates, writes && !needs_new, flags));
  if ((creates || names_.is_own(name)) && names_.claim(call, name)) {
    const Verdict verdict = open_instead(call, names_.file_for(name), flags, mode);
    names_.settle(name);
    if (verdict) return verdict;
  } else if ((creates || writes) && may_divert(name)) {
    if (creates) refused_(protocol::Refusal::diverted_write, name);
    return open_instead(call, directory_.substitute_for(name), flags, mode);
  } else if (type_at(name) == fs::file_type::not_found ? creates : writes && !needs_new) {
    note_if_foreign(name);
  }
  // Landlock sees to any opening that asks to write.
  return (flags & O_TRUNC) != 0 && !writes ? guard_truncation(call, path) : Verdict();
}

// Whether this is a new file that the program could create if it were not contained.
bool FileCalls::may_divert(const fs::path& name) const {
  return type_at(name) == fs::file_type::not_found && !belongs_to_kernel(name.native()) &&
         !is_under_any(name.native(), own_) && access(name.parent_path().c_str(), W_OK) == 0;
}

// Answers mkdir, mknod, symlink, unlink and rmdir.
Verdict FileCalls::change_name(const HeldCall& call) const {
  const std::string_view verb = call.name();
  unsigned next = verb.starts_with("symlink") ? 1 : 0;
  const fs::path name = name_to_change(call, call.next_path(next));
  const bool removes = verb.starts_with("unlink") || verb == "rmdir";
  const auto mode = static_cast<mode_t>(call.arg(next));
  if (verb.starts_with("mknod") && !S_ISFIFO(mode)) return {};
  if ((removes && !names_.is_own(name)) || !names_.claim(call, name)) {
    const bool is_there = type_at(name) != fs::file_type::not_found;
    if (removes == is_there && !is_under_any(name.native(), own_)) note_if_foreign(name);
    return {};
  }

  const fs::path real = names_.file_for(name);
  long result = 0;
  if (removes) {
    const int flags = verb == "rmdir" ? AT_REMOVEDIR : verb == "unlinkat" ? call.int_arg(next) : 0;
    result = result_of(unlinkat(AT_FDCWD, real.c_str(), flags));
  } else if (verb.starts_with("symlink")) {
    result = result_of(symlink(call.text_at(call.arg(0)).value_or("").c_str(), real.c_str()));
  } else {
    result = result_of((verb.starts_with("mkdir") ? mkdir : mkfifo)(real.c_str(), mode & ALLPERMS));
  }
  names_.settle(name);
  return result;
}

Verdict FileCalls::move_or_link(const HeldCall& call) const {
  unsigned next = 0;
  const fs::path from = name_to_change(call, call.next_path(next));
  const fs::path to = name_to_change(call, call.next_path(next));
  const bool from_shared = names_.is_shared(from.parent_path());
  const bool to_shared = names_.is_shared(to.parent_path());
  const auto is_inside = [&](const fs::path& name) {
    return is_under_any(name.parent_path().native(), own_);
  };
  if ((!from_shared && !to_shared) ||
      !(from_shared ? names_.is_own(from) && names_.claim(call, from) : is_inside(from)) ||
      !(to_shared ? names_.claim(call, to) : is_inside(to))) {
    const fs::path& foreign = is_inside(from) || names_.is_own(from) ? to : from;
    if (!is_inside(foreign) && type_at(from) != fs::file_type::not_found) note_if_foreign(foreign);
    return {};
  }

  const fs::path source = from_shared ? names_.file_for(from) : from;
  const fs::path goal = to_shared ? names_.file_for(to) : to;
  const unsigned flags = call.name() == "renameat2" ? static_cast<unsigned>(call.arg(next)) : 0;
  const long result =
      result_of(call.name().starts_with("link")
                    ? link(source.c_str(), goal.c_str())
                    : renameat2(AT_FDCWD, source.c_str(), AT_FDCWD, goal.c_str(), flags));
  if (from_shared) names_.settle(from);
  if (to_shared) names_.settle(to);
  return result;
}

Verdict FileCalls::guard_truncation(const HeldCall& call, const std::optional<Path>& path) const {
  if (!path) return -EACCES;
  const UniqueFd file = look_up(call, path->directory, path->text);
  if (!file) return errno == ENOENT || errno == ENOTDIR ? Verdict() : -EACCES;
  struct stat status{};
  if (fstat(file.get(), &status) == 0 && (!S_ISREG(status.st_mode) || status.st_nlink == 0)) {
    return {};
  }
  const std::string name = path_of(file);
  if (is_under_any(name, own_)) return {};
  refused_(protocol::Refusal::write, name);
  return -EACCES;
}

// Reports a change that Landlock is about to refuse silently.
void FileCalls::note_if_foreign(const fs::path& name) const {
  const auto is_exempt = [&](const std::string& path) {
    return path.empty() || is_under_any(path, std::array{"/proc", "/sys"}) ||
           (is_under(path, "/dev") && !is_under(path, "/dev/shm"));
  };
  if (is_exempt(name)) return;
  std::error_code error;
  const std::string real = fs::is_symlink(name, error) ? fs::canonical(name, error) : name;
  if (!is_exempt(real) && !is_under_any(real, own_)) refused_(protocol::Refusal::write, real);
}

}  // namespace braid::executor_support
