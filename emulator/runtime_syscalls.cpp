// What the runtime does with each system call.
#include <sched.h>

#include <braid/emulator/kernel/execute.hpp>
#include <braid/emulator/kernel/files/own_files.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

// The same whether it is answered or made, so that a run's work does not depend on earlier runs.
constexpr Work work_per_syscall = 32;
// The kernel changes its page tables, and again at the restore.
constexpr Work work_per_memory_call = 800;

}  // namespace

Result Runtime::syscall(Syscall call) {
  if (run_over_ || snapshot_due_) return bridge_restart;
  probes_.before(call);
  const Traits traits = traits_of(call);
  Syscall::substituted = 0;
  world_.identity.reveal(call, traits);
  if (const Answer failure = paths_.rooted() ? paths_.resolve(call, traits) : Answer())
    return *failure;
  if (const Answer failure = files_.redirect(call, traits)) return *failure;

  if (world_.role == Role::searching && is_snapshot_point(call, traits)) {
    channel_.control.snapshot_call.set(name_of(call));
    snapshot_due_ = true;
    return bridge_restart;
  }
  if (world_.role != Role::searching) {
    const Work work = traits.effect == Effect::memory ? work_per_memory_call : work_per_syscall;
    jobs_.current().work.fetch_add(work, std::memory_order_relaxed);
    note_use_of_input(call, traits);
    // The supervisor kills a run that stays blocked, and it then has no chance to say where.
    // Nor has one that exhausts its memory, which is put down to its last request for more.
    const bool allocates =
        call.number == SYS_mmap || call.number == SYS_mremap || call.number == SYS_brk;
    if (config_.record_hangs && world_.role == Role::main &&
        (traits.may_block || irreversible_ || allocates)) {
      crashes_.record_hang(false);
    }
    // Other processes have to know what this one holds while it waits.
    if (irreversible_ && (traits.may_block || traits.effect == Effect::irreversible)) {
      memory_.check_usage();
    }
  }
  if (tracer_.following()) return tracer_.syscall(call, [&] { return contain(call, traits); });
  return contain(call, traits);
}

// Runs are alike until they use their input. So once one has done so before starting any child, no
// later one has to be watched.
void Runtime::note_use_of_input(const Syscall& call, const Traits& traits) {
  protocol::Control& control = channel_.control;
  protocol::CrashClaims& claims = jobs_.current().crash_claims;
  const bool known = control.input_touched && claims.passed(protocol::Milestone::touched_input);
  if (known || !files_.input().touched_by(call, traits)) return;
  claims.pass(protocol::Milestone::touched_input);
  control.input_touched = true;
  control.input_precedes_children = !claims.passed(protocol::Milestone::started_child);
}

Result Runtime::contain(const Syscall& call, const Traits& traits) {
  if (!config_.containment.on) return dispatch(call, traits);
  if (call.number == SYS_setsid) become_irreversible(name_of(call));
  if (const Answer answer = guard_.admit(call, traits)) return *answer;
  const Result result = dispatch(call, traits);
  guard_.account(call, traits, result);
  return result;
}

Result Runtime::dispatch(const Syscall& call, const Traits& traits) {
  if (StackLimit::concerns(call)) return use_stack_limit(call, traits);
  const bool in_run = world_.role != Role::searching;
  switch (traits.effect) {
    case Effect::none:
      return paths_.disguise(call, call.pass_on());
    case Effect::memory:
      if (traits.descriptors[0] != Traits::no_arg) files_.make_real();
      return memory_.call(in_run ? call : AddressSpace::fit_for_forking(call));
    case Effect::files:
    case Effect::file_system:
      return paths_.disguise(call, use_files(call, traits));
    case Effect::signals:
      if (traits.may_block) files_.make_real();
      if (traits.may_block && in_run) jobs_.expect_blocking();
      return use_signals(call);
    case Effect::clock:
      if (traits.may_block && in_run && call.number == SYS_futex) jobs_.expect_blocking();
      return use_clock(call);
    case Effect::randomness:
      return world_.entropy.fill(call.args[0], call.args[1]);
    case Effect::identity:
      return world_.identity.call(call);
    case Effect::spawn:
      return spawn(call);
    case Effect::execute:
      return replace_program(call, traits);
    case Effect::exit:
      return exit(call);
    case Effect::irreversible:
      break;
  }
  become_irreversible(name_of(call));
  if (call.number == SYS_timer_create || call.number == SYS_timerfd_create) {
    world_.clock.run_freely();
  }
  return call.number == SYS_mmap ? memory_.call(call) : files_.pass_on(call, traits);
}

Result Runtime::use_files(const Syscall& call, const Traits& traits) {
  if (const Answer answer = files_.answer(call, traits)) return *answer;

  if (files_.replaces_copy(call)) become_irreversible(name_of(call));
  if (traits.unshareable) signals_.make_real();  // A pipe can raise SIGPIPE.
  if (traits.may_block && world_.role != Role::searching) jobs_.expect_blocking();
  const Result result = world_.role == Role::searching ? files_.pass_on_unrecorded(call, traits)
                                                       : files_.pass_on(call, traits);
  if (world_.role == Role::searching && open_flags(call)) {
    if (const char* name = path_in(call, traits.paths[0]).name) modules_.note_sought(name);
  }
  if (failed(result)) return result;
  if (changes_names(call) || (open_flags(call).value_or(0) & O_CREAT) != 0) paths_.forget();
  // The C library tries a name-service daemon that is usually not there, and that changes nothing.
  if (call.number == SYS_connect) become_irreversible(name_of(call));
  if (open_flags(call)) modules_.note_opened(path_in(call, traits.paths[0]).name);
  return result;
}

Result Runtime::use_signals(const Syscall& call) {
  // Not every process that the user owns.
  if (call.number == SYS_kill && call.int_arg(0) == -1) return -EPERM;
  if (call.number == SYS_alarm || call.number == SYS_setitimer) {
    world_.clock.run_freely();
  }
  if (call.number == SYS_tkill ||
      ((call.number == SYS_kill || call.number == SYS_tgkill) && call.int_arg(0) == getpid())) {
    Crashes::raising(call.int_arg(call.number == SYS_tgkill ? 2 : 1));
  }
  signals_.make_real();
  return call.pass_on();
}

Result Runtime::use_clock(const Syscall& call) {
  const Result result = world_.clock.call(call);
  if (world_.role != Role::searching && world_.clock.slept() >= jobs_.time_limit()) {
    time_out(true);
  }
  return result;
}

Result Runtime::use_stack_limit(const Syscall& call, const Traits& traits) {
  if (traits.effect == Effect::none) return world_.stack_limit.call(call);
  become_irreversible(name_of(call));
  const Result result = world_.stack_limit.call(call);
  memory_.resize_stack(world_.stack_limit.bytes());
  return result;
}

Result Runtime::spawn(const Syscall& call) {
  become_irreversible(name_of(call));
  world_.clock.run_freely();
  bridge_use_atomics(true);
  const bool thread =
      call.number == SYS_clone && (call.args[0] & (CLONE_VM | CLONE_VFORK)) == CLONE_VM;
  has_threads_ = has_threads_ || thread;
  if (!thread) memory_.meter().share_run();
  memory_.check_usage();
  if (!thread) jobs_.current().crash_claims.pass(protocol::Milestone::started_child);
  const Result result = Vfork::requested_by(call) ? vfork_.call(call) : call.pass_on();
  if (thread || failed(result)) return result;
  world_.entropy.diverge(result == 0);
  if (result != 0) return result;
  world_.role = Role::descendant;
  forget_crashes();
  memory_.meter().start_process(false);
  tracer_.abandon();
  return result;
}

Result Runtime::replace_program(const Syscall& call, const Traits& traits) {
  become_irreversible(name_of(call));
  memory_.check_usage();
  const auto plan = launch_for(call, traits, paths_);
  const auto* launch = std::get_if<protocol::Launch>(&plan);
  if (launch == nullptr && std::get<Answer>(plan)) return *std::get<Answer>(plan);
  const PathAt path = path_in(call, traits.paths[0]);
  const bool runs_natively = launch == nullptr && path.name != nullptr &&
                             faccessat(path.directory, path.name, X_OK, AT_EMPTY_PATH) == 0;
  if (runs_natively) {
    if (config_.containment.on && !give_up_terminals()) return -EPERM;
    // It may use the input unseen.
    jobs_.current().crash_claims.pass(protocol::Milestone::touched_input);
  }
  if (launch != nullptr || runs_natively) vfork_.before_execute();
  return launch != nullptr ? execute(*launch, channel_id_, to_hex(world_)) : call.pass_on();
}

Result Runtime::exit(const Syscall& call) {
  memory_.check_usage();
  vfork_.before_exit();
  const bool only_this_thread = call.number == SYS_exit && has_threads_;
  if (!only_this_thread) record_exit(call.int_arg(0) & 0xff);
  if (world_.role != Role::main || only_this_thread) return call.pass_on();
  if (const int fault = fault_handler.signal()) {
    end_run(Outcome::crash, fault);
  } else {
    end_run(Outcome::exit, call.int_arg(0));
  }
  return bridge_restart;
}

}  // namespace braid::runtime
