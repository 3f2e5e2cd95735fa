#include <braid/emulator/kernel/processes/host_ids.hpp>

#include <charconv>
#include <ranges>
#include <string>
#include <utility>

#include <braid/emulator/kernel/threads/scheduler.hpp>

namespace braid::runtime {
namespace {

constexpr pid_t guest_pid = Identity::guest_pid;
constexpr pid_t guest_parent_pid = Identity::guest_parent_pid;

// 0 unless the part of a path is a number.
pid_t id_in(auto part) {
  pid_t id = 0;
  const char* const end = part.data() + part.size();
  return std::from_chars(part.data(), end, id).ptr == end ? id : 0;
}

}  // namespace

pid_t HostIds::parent_on_host() const {
  const pid_t first = tree_.table().first_emulator;
  return first == getpid() ? getppid() : first;
}

pid_t HostIds::for_guest(pid_t id) const {
  if (id == 0 || id == INT_MIN) return id;
  if (const ProcessRecord* process = tree_.find_by_host(std::abs(id))) {
    return id < 0 ? -process->id : process->id;
  }
  return id == parent_on_host() ? guest_parent_pid : id;
}

// The host knows all of a process's threads as one.
pid_t HostIds::on_host(pid_t id) const {
  if (id == INT_MIN || std::abs(id) < guest_pid) return id;
  const ProcessRecord* process = tree_.find(std::abs(id));
  if (process == nullptr || !process->alive())
    return scheduler_.find(id) != nullptr ? getpid() : id;
  const pid_t real = tree_.host_of(*process).id;
  return id < 0 ? -real : real;
}

void HostIds::reveal(Syscall& call) const {
  const SyscallEntry& entry = call.entry;
  for (const Arg arg : entry.process_ids) {
    const pid_t id = arg != no_arg && !entry.takes_guest_ids ? call.int_arg(arg) : 0;
    if (id == 0) continue;
    // The real parent is Braid's. A call that has no guard only asks, so the guest can stand in.
    const bool asks_of_parent = id == guest_parent_pid && entry.guard == nullptr;
    call.args[arg] = static_cast<std::uint64_t>(asks_of_parent ? getpid() : on_host(id));
  }
  if (entry.id_pair != no_arg) {
    auto pair =
        load_guest<std::array<pid_t, 2>>(call.args[entry.id_pair]).value_or(std::array{0, 0});
    const pid_t given = std::exchange(pair[1], on_host(pair[1]));
    if (given != pair[1]) call.substitute(entry.id_pair, bytes_in(guest_order(pair)));
  }
  if (entry.paths[0].name != no_arg && !entry.binds) reveal_in_path(call);
}

// As in /proc/PID/task/TID/comm, or the end of that beside a descriptor.
void HostIds::reveal_in_path(Syscall& call) const {
  const PathAt given = call.path();
  const std::string_view name = given.name != nullptr ? given.name : "/";
  if (name.starts_with('/') && !name.starts_with("/proc/")) return;
  if (name.starts_with("/proc/thread-self/")) call.named_thread = scheduler_.current().id;
  auto parts = name | std::views::split('/');
  if (std::ranges::none_of(parts, [](auto part) { return id_in(part) >= guest_parent_pid; }) ||
      !given.absolute().starts_with("/proc/")) {
    return;
  }
  std::string path;
  for (const auto part : parts) {
    const pid_t id = id_in(part);
    const bool reads_parent = id == guest_parent_pid && !call.use().any();
    const pid_t real = reads_parent ? parent_on_host() : on_host(id);
    if (id > guest_pid) call.named_thread = id;
    path.append(real != id ? std::to_string(real) : std::string(part.begin(), part.end())) += '/';
  }
  path.pop_back();
  call.substitute_path(0, std::move(path));
}

Result HostIds::disguise(const Syscall& call, Result result) const {
  const GivenId& given = call.entry.gives_id;
  if (given.place == GivenId::Place::nowhere || failed(result)) return result;
  if (given.place == GivenId::Place::in_result) return for_guest(static_cast<pid_t>(result));
  const Address address = call.args[given.address] + given.offset;
  const pid_t stored = load_guest<pid_t>(address).value_or(0);
  return for_guest(stored) == stored || store_guest(address, for_guest(stored)) ? result : -EFAULT;
}

}  // namespace braid::runtime
