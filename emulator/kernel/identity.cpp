#include <braid/emulator/kernel/identity.hpp>

#include <string>

namespace braid::runtime {
namespace {

constexpr std::uint32_t unchanged = ~0U;
constexpr std::uint32_t narrow_unchanged = 0xffff;

Result store_ids(const Syscall& call, auto ids) {
  const auto store = [&](std::size_t index, std::uint32_t id) {
    return write_guest(call.args[index], bytes_in(id).first(call.narrow ? 2 : sizeof id));
  };
  return store(0, ids.real) && store(1, ids.effective) && store(2, ids.saved) ? 0 : -EFAULT;
}

}  // namespace

Identity::Identity()
    : main_pid_(getpid()),
      user_{getuid(), geteuid(), geteuid()},
      group_{getgid(), getegid(), getegid()} {}

Result Identity::call(const Syscall& call) {
  const auto id = [&](std::size_t index) {
    const auto given = static_cast<std::uint32_t>(call.args[index]);
    return call.narrow && given == narrow_unchanged ? unchanged : given;
  };
  switch (call.number) {
    case SYS_getuid:
      return user_.real;
    case SYS_geteuid:
    case SYS_setfsuid:
      return user_.effective;
    case SYS_getgid:
      return group_.real;
    case SYS_getegid:
    case SYS_setfsgid:
      return group_.effective;
    case SYS_getresuid:
      return store_ids(call, user_);
    case SYS_getresgid:
      return store_ids(call, group_);
    case SYS_setuid:
      return set_all(user_, id(0));
    case SYS_setgid:
      return set_all(group_, id(0));
    case SYS_setreuid:
      return set_real_and_effective(user_, id(0), id(1));
    case SYS_setregid:
      return set_real_and_effective(group_, id(0), id(1));
    case SYS_setresuid:
      return change(user_, {id(0), id(1), id(2)});
    case SYS_setresgid:
      return change(group_, {id(0), id(1), id(2)});
    case SYS_setgroups:
      return user_.effective == 0 ? 0 : -EPERM;
    case SYS_capset:
      return 0;
    case SYS_getppid:
      return getpid() == main_pid_ ? guest_parent_pid : disguise(call.pass_on());
    default:
      return disguise(call.pass_on());
  }
}

void Identity::reveal(Syscall& call, const Traits& traits) const {
  for (const Traits::Arg arg : traits.process_ids) {
    if (arg == Traits::no_arg || std::abs(std::int64_t{call.int_arg(arg)}) != guest_pid) continue;
    call.args[arg] = static_cast<std::uint64_t>(call.int_arg(arg) < 0 ? -main_pid_ : main_pid_);
  }

  // As in /proc/PID/task/PID/comm.
  static const std::string own_part = std::string("/") + std::to_string(guest_pid);
  const char* name = path_in(call, traits.paths[0]).name;
  if (name == nullptr || traits.paths[0].offset != 0 ||
      !std::string_view(name).starts_with("/proc/")) {
    return;
  }
  std::string path = name;
  for (std::size_t at = path.find(own_part); at != std::string::npos; at = path.find(own_part)) {
    path.replace(at + 1, own_part.size() - 1, std::to_string(main_pid_));
  }
  if (path != name) call.substitute_string(traits.paths[0].path, std::move(path));
}

// The rule of setresuid, which the other calls are cases of.
Result Identity::change(Ids& ids, Ids wanted) const {
  for (const std::uint32_t id : {wanted.real, wanted.effective, wanted.saved}) {
    const bool held = id == unchanged || id == ids.real || id == ids.effective || id == ids.saved;
    if (!held && user_.effective != 0) return -EPERM;
  }
  const auto pick = [](std::uint32_t id, std::uint32_t old) { return id == unchanged ? old : id; };
  ids = {pick(wanted.real, ids.real), pick(wanted.effective, ids.effective),
         pick(wanted.saved, ids.saved)};
  return 0;
}

Result Identity::set_all(Ids& ids, std::uint32_t id) const {
  return change(ids, user_.effective == 0 ? Ids{id, id, id} : Ids{unchanged, id, unchanged});
}

Result Identity::set_real_and_effective(Ids& ids, std::uint32_t real,
                                        std::uint32_t effective) const {
  const bool saves = real != unchanged || (effective != unchanged && effective != ids.real);
  const std::uint32_t saved = effective == unchanged ? ids.effective : effective;
  return change(ids, {real, effective, saves ? saved : unchanged});
}

}  // namespace braid::runtime
