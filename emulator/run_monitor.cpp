#include <braid/emulator/run_monitor.hpp>

#include <sys/wait.h>

#include <utility>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

using protocol::Milestone;

// A call costs the same whether it is answered or made, so that a run's work does not depend on
// earlier runs. One that changes mappings has the kernel change its page tables twice.
constexpr Work work_per_syscall = 32;
constexpr Work work_per_memory_call = 800;

// A sanitizer's report, or Rust's backtrace, can be hundreds of times the work of a whole run. Its
// first words prove nothing, but they earn the run the chance to finish it.
bool may_be_reporting(protocol::Job& job, const Panics& panics) {
  constexpr Work work_of_report = 200 * work_per_millisecond;
  if (job.work - job.work_limit > work_of_report) return false;
  if (job.crash_claims.passed(Milestone::began_report)) return true;
  const bool began = panics.sees_headline();
  if (began) job.crash_claims.pass(Milestone::began_report);
  return began;
}

}  // namespace

RunMonitor::RunMonitor(Runtime& runtime)
    : runtime_(runtime),
      jobs_(runtime.jobs),
      panics_(runtime.modules, runtime.channel.control.error_output),
      crashes_(runtime.channel, runtime.modules, jobs_, panics_) {}

void RunMonitor::start_run(Run& run) {
  Crashes::forget();  // A worker's first run must not differ from its later ones.
  if (runtime_.channel.control.input_precedes_children || runtime_.arguments.any()) {
    run.job.crash_claims.pass(Milestone::touched_input);
  }
}

bool RunMonitor::run_over() const { return runtime_.turns.stopped(); }

void RunMonitor::leave_program() {
  forget_crashes();
  filter_of_program_.reset();
}

void RunMonitor::restore(Restoration& /*restoration*/) {
  forget_crashes();
  echoed_ = 0;
}

void RunMonitor::forget_crashes() {
  fault_handler_ = {};
  other_threads_.clear();
  Crashes::forget();
  panics_.forget();
}

// Another thread may have cached the jump by which this one will leave its handler.
void RunMonitor::switch_thread(pid_t from, pid_t to) {
  const ThreadState next = other_threads_.exchange(
      from, {fault_handler_, Crashes::last_handled(), Panics::short_of_stack}, to);
  fault_handler_ = next.fault_handler;
  Crashes::last_handled() = next.handled;
  Panics::short_of_stack = next.short_of_stack;
  if (fault_handler_.signal() != 0) bridge_forget_indirect_jumps();
}

bool RunMonitor::in_main_process() const { return runtime_.process.role == Role::main; }

protocol::Crasher RunMonitor::crasher() const {
  return in_main_process() ? protocol::Crasher::main : protocol::Crasher::child;
}

void RunMonitor::before(const Syscall& call) {
  const SyscallEntry& entry = call.entry;
  const bool irreversible = runtime_.lifecycle.irreversible();
  const Work work = entry.changes_mappings ? work_per_memory_call : work_per_syscall;
  jobs_.current().work.fetch_add(work, std::memory_order_relaxed);
  runtime_.scheduler.count_work(work);
  note_use_of_input(call);
  // The supervisor kills a run that stays blocked, and it then has no chance to say where.
  // Nor has one that exhausts its memory, which is put down to its last request for more.
  if (runtime_.config.record_hangs && in_main_process() &&
      (entry.may_block || entry.allocates || irreversible)) {
    crashes_.record_hang(false);
  }
  // Other processes have to know how much memory this one holds while it waits.
  if (irreversible && (entry.may_block || entry.irreversible)) runtime_.memory.check_usage();
}

// A child's crash counts only after the run has used its input. Runs are alike until they do, so
// once one has used it before starting any child, no later one has to be watched.
void RunMonitor::note_use_of_input(const Syscall& call) {
  protocol::Control& control = runtime_.channel.control;
  protocol::CrashClaims& claims = jobs_.current().crash_claims;
  bool& main_has_ended = runtime_.tree.common().main_has_ended;
  if (main_has_ended && runtime_.files.input().touched_by(call)) {
    main_has_ended = false;  // It had only looked at the input before going into the background.
    jobs_.current().ending.store({});
  }
  const bool known = control.input_touched && claims.passed(Milestone::touched_input);
  if (known || !runtime_.uses_input(call)) return;
  claims.pass(Milestone::touched_input);
  control.input_touched = true;
  control.input_precedes_children = !claims.passed(Milestone::started_child);
}

// A shell may read the input from its file, or through a pipe, as in `cat FILE | while read`.
void RunMonitor::after(const Syscall& call, Result result) {
  const BufferArg& buffer = call.entry.buffer;
  const bool is_read =
      buffer.filled && buffer.holds == BufferArg::Holds::data && call.entry.files[0] == 0;
  if (!is_read || result <= 0 || !runtime_.lifecycle.in_run()) return;
  protocol::ModuleFilter* filter = filter_of_program();
  if (filter == nullptr || filter->read_input) return;
  Files& files = runtime_.files;
  const int fd = call.int_arg(0);
  const ByteView bytes(host_bytes(call.buffer().address), static_cast<std::size_t>(result));
  if (files.position_in_input(fd) ||
      (files.are_real() && !files.is_regular(fd) && echoes_input(bytes)))
    filter->read_input = true;
}

// Null unless this program is left uncovered by its path, as a shell is.
protocol::ModuleFilter* RunMonitor::filter_of_program() {
  if (filter_of_program_) return *filter_of_program_;
  auto& filters = runtime_.channel.module_filters;
  filter_of_program_ = nullptr;
  for (protocol::ModuleFilter& each : std::span(filters.items).first(filters.filled().size())) {
    if (!each.covers && each.name.get() == bridge_program_path()) filter_of_program_ = &each;
  }
  return *filter_of_program_;
}

// Fewer bytes could match by chance.
bool RunMonitor::echoes_input(ByteView bytes) {
  constexpr std::size_t enough = 4;
  const ByteView input = runtime_.files.input().contents();
  if (input.size() < enough) return false;
  const std::size_t count = std::min(bytes.size(), enough - echoed_);
  echoed_ =
      std::ranges::equal(bytes.first(count), input.subspan(echoed_, count)) ? echoed_ + count : 0;
  return echoed_ == enough;
}

void RunMonitor::count_work(Work work) {
  if (!runtime_.lifecycle.in_run()) return;
  protocol::Job& job = jobs_.current();
  job.work += work;
  const auto now = protocol::Clock::now();
  runtime_.memory.tick(now);
  if (job.work > job.work_limit) {
    time_out(false);
  } else if (now > jobs_.started() + job.watch.stretch(jobs_.time_limit())) {
    time_out(true);
  } else if (runtime_.tracer.overflowed()) {
    end_run(Outcome::stopped, 0);
  }
  if (run_over()) bridge_request_safe_point();
}

// In translated code the registers are not all up to date, so a stack waits for the safe point.
void RunMonitor::time_out(bool by_clock) {
  if (!by_clock && may_be_reporting(jobs_.current(), panics_)) return;
  if (runtime_.config.record_hangs && !run_over()) {
    hang_due_ = by_clock;
    bridge_request_safe_point();
  } else {
    end_run(Outcome::timeout, 0, by_clock);
  }
}

void RunMonitor::at_safe_point() {
  if (!hang_due_) return;
  const bool by_clock = *std::exchange(hang_due_, std::nullopt);
  crashes_.record_hang(true);
  end_run(Outcome::timeout, 0, by_clock);
}

// A thread that waits in a fault's handler has not finished its work.
void RunMonitor::end_stalled(Stall stall) {
  if (jobs_.current().ending.load().known) return end_run(Outcome::exit, 0);
  adopt_waiting_handler();
  jobs_.current().stall = stall;
  // A server that waits for its next client has done its work.
  const bool is_serving = runtime_.sockets.take_input() && !runtime_.sockets.is_stuck();
  if (stall == Stall::idle && is_serving) jobs_.current().stall = Stall::none;
  if (stall == Stall::idle && (runtime_.channel.control.idle_is_exit || is_serving) &&
      fault_handler_.signal() == 0) {
    return end_run(Outcome::exit, 0);
  }
  if (runtime_.config.record_hangs) crashes_.record_hang(true);
  end_run(Outcome::timeout, 0);
}

Result RunMonitor::end_early(int status) {
  jobs_.current().crash_claims.pass(Milestone::touched_input);
  record_exit(status);
  end_run(Outcome::exit, status);
  return bridge_restart;
}

Result RunMonitor::stop() {
  end_run(Outcome::stopped, 0);
  return bridge_restart;
}

void RunMonitor::compared(const Comparison& comparison) {
  if (runtime_.domains.wants(EmulatedDomain::values)) runtime_.domains.compared(comparison);
  if (!runtime_.comparisons.add(comparison)) return;
  end_run(Outcome::stopped, 0);
  bridge_abandon_block();
}

void RunMonitor::reached_panic_site(Address pc) {
  if (!runtime_.lifecycle.in_run()) return;
  const MemoryLock lock;
  // Within a block, only the program counter's bit for Thumb is up to date.
  BridgeRegisters registers = bridge_registers();
  registers.pc = pc + (registers.pc - bridge_code_address(registers.pc));
  const std::optional<FatalPanic> panic =
      panics_.reached(registers, runtime_.scheduler.current().id == runtime_.tree.own().id);
  if (panic && fault_handler_.signal() == 0) crashes_.record_fatal_panic(crasher(), *panic);
}

void RunMonitor::signal_delivered(int signal, bool is_fault) {
  runtime_.host_signals.make_real();
  runtime_.signals.entered_handler(signal);
  runtime_.tracer.signal_delivered();
  if (is_fault ? signal == SIGTRAP : signal != SIGABRT) return;
  if (fault_handler_.signal() == 0) crashes_.entering_handler(signal);
  fault_handler_.enter(signal);
}

bool RunMonitor::still_handling_fault() {
  fault_handler_.check_stack();
  return fault_handler_.signal() != 0;
}

void RunMonitor::record_crash(int signal) {
  crashes_.record_signal(crasher(), signal, fault_handler_.signal() != 0, runtime_.heap.get());
}

// The executor makes a crash of a run that has such a record, however that run then ends.
void RunMonitor::record_exit(int status) {
  if (!runtime_.lifecycle.in_run()) return;
  const MemoryLock lock;
  if (const int fault = fault_handler_.signal()) {
    record_crash(fault);
  } else if (status == UnwindingPanic::exit_status && panics_.unwinding() != nullptr) {
    crashes_.record_unwound_panic(crasher(), *panics_.unwinding());
  } else if (in_main_process() && runtime_.config.crash_exit_codes[static_cast<unsigned>(status)]) {
    crashes_.record_exit(status);
  }
}

// A handler may hand its fault to another thread, which reports it and exits.
void RunMonitor::adopt_waiting_handler() {
  for (const auto& [id, state] : other_threads_.all()) {
    const Thread* thread = runtime_.scheduler.find(id);
    if (fault_handler_.signal() != 0 || thread == nullptr || !thread->wait) continue;
    if (state.fault_handler.signal() == 0) continue;
    fault_handler_ = state.fault_handler;
    Crashes::last_handled() = state.handled;
  }
}

void RunMonitor::end_by_exit(int status) {
  adopt_waiting_handler();
  record_exit(status);
  const int fault = fault_handler_.signal();
  if (in_main_process() && fault != 0) return end_run(Outcome::crash, fault);
  end_process(W_EXITCODE(status, 0));
}

bool RunMonitor::survives_fatal_signal(int signal) {
  if (getpid() == runtime_.tree.table().first_emulator) return false;
  runtime_.host_signals.make_real();
  if (in_main_process()) {
    end_run(Outcome::crash, signal);
  } else if (runtime_.tree.own().alive()) {
    record_crash(signal);
    end_process(signal);
  }
  return true;
}

void RunMonitor::end_unobserved(int status) {
  if (WIFSIGNALED(status) && getpid() == runtime_.tree.table().first_emulator) std::raise(SIGKILL);
  if (!WIFSIGNALED(status) || !in_main_process()) return end_process(status);
  jobs_.current().end(Outcome::crash, WTERMSIG(status));
  runtime_.turns.end_workers();
}

// The other processes go on after the main one, as they would natively. If it ends before the input
// is used, it has put the program into the background, and its status is not the run's.
void RunMonitor::end_process(int status) {
  if (runtime_.lifecycle.in_run()) {
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (!runtime_.tree.has_others()) return end_run(Outcome::exit, code);
    protocol::Job& job = jobs_.current();
    job.work += bridge_fuel_used();
    if (in_main_process() && job.crash_claims.passed(Milestone::touched_input)) {
      job.end(Outcome::exit, code);
      runtime_.tree.common().main_has_ended = true;
    }
    bridge_refuel();
  }
  runtime_.processes.end(status);
}

void RunMonitor::end_by_signal(int signal) {
  if (survives_fatal_signal(signal)) return;
  // QEMU keeps the host's SIGABRT for itself, but the executor has to see the guest's.
  const int on_host =
      signal == SIGABRT || bridge_host_signal(signal) == 0 ? signal : bridge_host_signal(signal);
  sigset_t none;
  sigemptyset(&none);
  std::signal(on_host, SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::raise(on_host);
}

// It returns only if the worker can be restored.
void RunMonitor::end_run(Outcome outcome, int code, bool by_clock) {
  if (run_over()) return;
  runtime_.memory.check_usage();
  protocol::Job& job = jobs_.current();
  if (outcome == Outcome::crash) record_crash(code);
  job.end(outcome, code, by_clock);
  job.work += bridge_fuel_used();
  expect_restore();
  runtime_.turns.stop();
}

void RunMonitor::expect_restore() {
  protocol::Job& job = jobs_.current();
  if (runtime_.lifecycle.restorable() && job.irreversible.get().empty()) {
    if (runtime_.memory.pages().watching()) return;
    job.irreversible.set("too many pages changed");
  }
  runtime_.turns.end_workers();
}

}  // namespace braid::runtime
