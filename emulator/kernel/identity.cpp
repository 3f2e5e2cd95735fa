#include <braid/emulator/kernel/identity.hpp>

#include <charconv>
#include <ranges>
#include <string>
#include <utility>

#include <braid/emulator/kernel/threads/scheduler.hpp>

namespace braid::runtime {
namespace {

constexpr std::uint32_t unchanged = ~0U;
constexpr std::uint32_t narrow_unchanged = 0xffff;

// 0 unless the part of a path is a number.
pid_t id_in(auto part) {
  pid_t id = 0;
  const char* const end = part.data() + part.size();
  return std::from_chars(part.data(), end, id).ptr == end ? id : 0;
}

}  // namespace

Identity::Identity()
    : main_pid_(::getpid()),
      parent_pid_(::getppid()),
      first_session_(getsid(0)),
      ids_{Ids{getuid(), geteuid(), geteuid()}, Ids{getgid(), getegid(), getegid()}} {}

pid_t Identity::for_guest(pid_t id) const {
  if (id == main_pid_ || id == -main_pid_) return id < 0 ? -guest_pid : guest_pid;
  return id == parent_pid_ ? guest_parent_pid : id;
}

// The guest's parent leads the first session, although this process does until the snapshot.
pid_t Identity::session_for_guest(pid_t process, pid_t session) const {
  if (session != first_session_) return for_guest(session);
  const bool has_left = new_session_ != 0 && getpgid(process) == new_session_;
  return has_left ? for_guest(new_session_) : guest_parent_pid;
}

// The host knows all of a process's threads as one.
pid_t Identity::on_host(pid_t id, Scheduler& scheduler) const {
  if (id == guest_pid || id == -guest_pid) return id < 0 ? -main_pid_ : main_pid_;
  return id > guest_pid && scheduler.find(id) != nullptr ? ::getpid() : id;
}

void Identity::reveal(Syscall& call, Scheduler& scheduler) const {
  const SyscallEntry& entry = call.entry;
  for (const Arg arg : entry.process_ids) {
    const pid_t id = arg != no_arg ? call.int_arg(arg) : 0;
    if (id == 0 || (id > guest_pid && entry.uses_signals)) continue;
    // The real parent is Braid's. A call that has no guard only asks, so the guest can stand in.
    const bool asks_of_parent = id == guest_parent_pid && entry.guard == nullptr;
    call.args[arg] =
        static_cast<std::uint64_t>(asks_of_parent ? main_pid_ : on_host(id, scheduler));
  }
  if (entry.id_pair != no_arg) {
    auto pair =
        load_guest<std::array<pid_t, 2>>(call.args[entry.id_pair]).value_or(std::array{0, 0});
    const pid_t given = std::exchange(pair[1], on_host(pair[1], scheduler));
    if (given != pair[1]) call.substitute(entry.id_pair, bytes_in(pair));
  }
  if (entry.paths[0].name != no_arg && !entry.binds) reveal_in_path(call, scheduler);
}

// As in /proc/PID/task/TID/comm, or the end of that beside a descriptor.
void Identity::reveal_in_path(Syscall& call, Scheduler& scheduler) const {
  const PathAt given = call.path();
  const std::string_view name = given.name != nullptr ? given.name : "/";
  if (name.starts_with('/') && !name.starts_with("/proc/")) return;
  if (name.starts_with("/proc/thread-self/")) call.named_thread = scheduler.current().id;
  auto parts = name | std::views::split('/');
  if (std::ranges::none_of(parts, [](auto part) { return id_in(part) >= guest_parent_pid; }) ||
      !given.absolute().starts_with("/proc/")) {
    return;
  }
  std::string path;
  for (const auto part : parts) {
    const pid_t id = id_in(part);
    const bool reads_parent = id == guest_parent_pid && !call.use().any();
    const pid_t real = reads_parent ? parent_pid_ : on_host(id, scheduler);
    if (id > guest_pid) call.named_thread = id;
    path.append(real != id ? std::to_string(real) : std::string(part.begin(), part.end())) += '/';
  }
  path.pop_back();
  call.substitute_path(0, std::move(path));
}

Result Identity::disguise(const Syscall& call, Result result) {
  using enum GivenId::Place;
  const GivenId& given = call.entry.gives_id;
  if (given.place == nowhere || failed(result)) return result;
  const auto id = static_cast<pid_t>(result);
  if (given.place == new_session) new_session_ = id;
  if (given.place == session) return session_for_guest(call.int_arg(0), id);
  if (given.place != in_memory) return for_guest(id);
  const Address address = call.args[given.address] + given.offset;
  const pid_t stored = load_guest<pid_t>(address).value_or(0);
  return for_guest(stored) == stored || store_guest(address, for_guest(stored)) ? result : -EFAULT;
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
    return call.narrow && value == narrow_unchanged ? unchanged : value;
  };
  if (given == 3) return {id(0), id(1), id(2)};
  if (given == 1) return is_root() ? Ids{id(0), id(0), id(0)} : Ids{unchanged, id(0), unchanged};
  const bool saves = id(0) != unchanged || (id(1) != unchanged && id(1) != ids.real);
  const std::uint32_t saved = id(1) == unchanged ? ids.effective : id(1);
  return {id(0), id(1), saves ? saved : unchanged};
}

Result Identity::store(const Syscall& call, Ids ids) {
  const auto put = [&](std::size_t index, std::uint32_t id) {
    return write_guest(call.args[index], bytes_in(id).first(call.narrow ? 2 : sizeof id));
  };
  return put(0, ids.real) && put(1, ids.effective) && put(2, ids.saved) ? 0 : -EFAULT;
}

}  // namespace braid::runtime
