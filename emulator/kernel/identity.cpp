#include <braid/emulator/kernel/identity.hpp>

#include <charconv>
#include <ranges>
#include <string>

namespace braid::runtime {
namespace {

constexpr pid_t last_thread_id = 2 * Identity::guest_pid;
constexpr std::uint32_t unchanged = ~0U;
constexpr std::uint32_t narrow_unchanged = 0xffff;

}  // namespace

Identity::Identity()
    : main_pid_(::getpid()),
      ids_{Ids{getuid(), geteuid(), geteuid()}, Ids{getgid(), getegid(), getegid()}} {}

// The host knows all of a process's threads as one.
void Identity::reveal(Syscall& call) const {
  const auto on_host = [&](std::int64_t id) { return id == guest_pid ? main_pid_ : ::getpid(); };
  for (const Arg arg : call.entry.process_ids) {
    const std::int64_t id = arg != no_arg ? call.int_arg(arg) : 0;
    const bool signals_thread = id > guest_pid && call.entry.uses_signals;
    if (id == -guest_pid) call.args[arg] = static_cast<std::uint64_t>(-main_pid_);
    if (id >= guest_pid && id < last_thread_id && !signals_thread) {
      call.args[arg] = static_cast<std::uint64_t>(on_host(id));
    }
  }

  // As in /proc/PID/task/TID/comm.
  const char* name = call.path().name;
  if (name == nullptr || call.entry.binds || !std::string_view(name).starts_with("/proc/")) return;
  std::string path;
  for (const auto part : std::string_view(name + 1) | std::views::split('/')) {
    std::int64_t id = 0;
    const bool is_own = std::from_chars(part.data(), part.data() + part.size(), id).ptr ==
                            part.data() + part.size() &&
                        id >= guest_pid && id < last_thread_id;
    path.append("/").append(is_own ? std::to_string(on_host(id))
                                   : std::string(part.begin(), part.end()));
  }
  if (path != name) call.substitute_path(0, std::move(path));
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
