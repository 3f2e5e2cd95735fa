#include <braid/emulator/kernel/identity.hpp>

#include <sys/stat.h>

namespace braid::runtime {
namespace {

constexpr std::uint32_t unchanged = ~0U;
constexpr std::uint32_t short_unchanged = 0xffff;

std::size_t id_size(const Syscall& call) {
  return call.narrow ? bridge_structures.narrow_id_size : sizeof(std::uint32_t);
}

}  // namespace

Identity::Identity()
    : ids_{Ids{getuid(), geteuid(), geteuid()}, Ids{getgid(), getegid(), getegid()}} {}

bool Identity::may_not_write(PathAt path) const {
  struct stat file{};
  if (uid() == 0 || uid() == getuid() || fstatat(path.directory, path.name, &file, 0) != 0) {
    return false;
  }
  const mode_t bit = file.st_gid == ids_[group].real ? S_IWGRP : S_IWOTH;
  return file.st_uid != uid() && (file.st_mode & bit) == 0;
}

// The rule of setresuid, which the other calls are cases of.
Result Identity::change(Ids& ids, Ids wanted) const {
  for (const std::uint32_t id : {wanted.real, wanted.effective, wanted.saved}) {
    const bool held = id == unchanged || id == ids.real || id == ids.effective || id == ids.saved;
    if (!held && !is_root()) return -EPERM;
  }
  const auto pick = [](std::uint32_t id, std::uint32_t old) { return id == unchanged ? old : id; };
  ids = {pick(wanted.real, ids.real), pick(wanted.effective, ids.effective),
         pick(wanted.saved, ids.saved)};
  return 0;
}

Identity::Ids Identity::wanted(const Syscall& call, const Ids& ids, unsigned given) const {
  const auto id = [&](std::size_t index) {
    const auto value = static_cast<std::uint32_t>(call.args[index]);
    return id_size(call) == 2 && value == short_unchanged ? unchanged : value;
  };
  if (given == 3) return {id(0), id(1), id(2)};
  if (given == 1) return is_root() ? Ids{id(0), id(0), id(0)} : Ids{unchanged, id(0), unchanged};
  const bool saves = id(0) != unchanged || (id(1) != unchanged && id(1) != ids.real);
  const std::uint32_t saved = id(1) == unchanged ? ids.effective : id(1);
  return {id(0), id(1), saves ? saved : unchanged};
}

Result Identity::store(const Syscall& call, Ids ids) {
  const auto put = [&](std::size_t index, std::uint32_t id) {
    return write_guest(call.args[index], GuestWord(id, id_size(call)).bytes());
  };
  return put(0, ids.real) && put(1, ids.effective) && put(2, ids.saved) ? 0 : -EFAULT;
}

}  // namespace braid::runtime
