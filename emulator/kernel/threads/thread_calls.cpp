#include <braid/emulator/kernel/threads/thread_calls.hpp>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime::thread_calls {
namespace {

// `time` is the argument that has the length. The next is where what is left of it goes.
Result sleep_for(Runtime& runtime, const Syscall& call, Arg time, std::optional<clockid_t> until) {
  const TimeFormat format = TimeFormat::timespec(call);
  Duration length{};
  if (const Result failure = format.load(call.args[time], length)) return failure;
  if (until) length -= Clock::origin_of(*until) + runtime.process.clock.elapsed();
  runtime.scheduler.wait(length);
  const Result result = runtime.scheduler.block().value_or(0);
  if (result != -EINTR || until) return result;
  return format.store_if_wanted(call.args[time + 1U], runtime.scheduler.time_left()) == 0 ? result
                                                                                          : -EFAULT;
}

}  // namespace

Result clone(Runtime& runtime, const Syscall& call) {
  constexpr std::uint64_t shared = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND;
  const std::uint64_t flags = call.args[0];
  const int exit_signal = bridge_for_host(bridge_signals, static_cast<int>(flags & CSIGNAL));
  if ((flags & shared) != shared || (exit_signal != 0 && !is_signal(exit_signal))) return -EINVAL;
  if (runtime.config.containment.on && runtime.scheduler.live_threads() > Quota::tasks) {
    runtime.ledger.note(Refusal::tasks);
    return -EAGAIN;
  }
  const std::uint64_t tls = call.args[bridge_clone_has_tls_first ? 3 : 4];
  const Address id_in_child = call.args[bridge_clone_has_tls_first ? 4 : 3];

  Thread& child =
      runtime.scheduler.add_thread(call.args[1], (flags & CLONE_SETTLS) != 0 ? &tls : nullptr);

  if ((flags & CLONE_THREAD) == 0) {
    child.parent = runtime.scheduler.current().id;
    child.exit_signal = exit_signal;
  }

  // Linux too ignores an address that is bad.
  if ((flags & CLONE_PARENT_SETTID) != 0) std::ignore = store_guest(call.args[2], child.id);
  if ((flags & CLONE_CHILD_SETTID) != 0) std::ignore = store_guest(id_in_child, child.id);
  if ((flags & CLONE_CHILD_CLEARTID) != 0) child.cleared_at_exit = id_in_child;
  return child.id;
}

Result exit(Runtime& runtime, const Syscall& call) {
  if (runtime.scheduler.live_threads() == 1) return runtime.processes.exit_group(call);
  runtime.futexes.release_at_exit();
  runtime.scheduler.current().exited = true;
  return 0;
}

Result gettid(Runtime& runtime, const Syscall& /*call*/) { return runtime.scheduler.current().id; }

Result set_tid_address(Runtime& runtime, const Syscall& call) {
  runtime.scheduler.current().cleared_at_exit = call.args[0];
  return gettid(runtime, call);
}

Result set_robust_list(Runtime& runtime, const Syscall& call) {
  if (call.args[1] != 3 * bridge_word_size) return -EINVAL;
  runtime.scheduler.current().robust_list = call.args[0];
  return 0;
}

// The host's name is the emulator's.
std::array<char, 16> name_of(const Thread& thread) {
  const std::string_view path = bridge_program_name();
  std::array<char, 16> program{};
  path.substr(path.rfind('/') + 1).copy(program.data(), program.size() - 1);
  return thread.name.value_or(program);
}

Result set_name(Runtime& runtime, const Syscall& call) {
  const char* given = bridge_string(call.args[1]);
  if (given == nullptr) return -EFAULT;
  auto& name = runtime.scheduler.current().name.emplace();
  std::string_view(given).copy(name.data(), name.size() - 1);
  return 0;
}

Result get_name(Runtime& runtime, const Syscall& call) {
  return store_guest(call.args[1], name_of(runtime.scheduler.current())) ? 0 : -EFAULT;
}

// It takes some time, so that a loop of them soon reaches the deadline of a thread that sleeps.
Result sched_yield(Runtime& runtime, const Syscall& /*call*/) {
  runtime.process.clock.compute(std::chrono::microseconds(10));
  runtime.scheduler.end_turn();
  return runtime.process.clock.runs_freely() ? ::sched_yield() : 0;
}

Result nanosleep(Runtime& runtime, const Syscall& call) {
  return sleep_for(runtime, call, 0, std::nullopt);
}

Result clock_nanosleep(Runtime& runtime, const Syscall& call) {
  if (!Clock::exists(call.int_arg(0))) return -EINVAL;
  const bool absolute = (call.int_arg(1) & TIMER_ABSTIME) != 0;
  return sleep_for(runtime, call, 2, absolute ? std::optional(call.int_arg(0)) : std::nullopt);
}

}  // namespace braid::runtime::thread_calls
