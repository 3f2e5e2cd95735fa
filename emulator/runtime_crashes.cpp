// The ways in which a run can crash or hang, and which of them are recorded.
#include <sys/prctl.h>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

// A sanitizer's report, or Rust's backtrace, can be hundreds of times the work of a whole run. Its
// first words prove nothing, but they earn the run the chance to finish it.
bool may_be_reporting(protocol::Job& job, const Panics& panics) {
  constexpr Work work_of_report = 200 * work_per_millisecond;
  if (job.work - job.work_limit > work_of_report) return false;
  if (job.crash_claims.passed(protocol::Milestone::began_report)) return true;
  const bool began = panics.sees_headline();
  if (began) job.crash_claims.pass(protocol::Milestone::began_report);
  return began;
}

}  // namespace

protocol::Crasher Runtime::crasher() const {
  return world_.role == Role::main ? protocol::Crasher::main : protocol::Crasher::child;
}

void Runtime::forget_crashes() {
  fault_handler = {};
  Crashes::forget();
  panics_.forget();
}

void Runtime::record_crash(int signal) {
  if (world_.role == Role::searching) return;
  crashes_.record_signal(crasher(), signal, fault_handler.signal() != 0, heap());
}

// The executor makes a crash of a run that has such a record, however that then ends.
void Runtime::record_exit(int status) {
  if (world_.role == Role::searching) return;
  const MemoryLock lock;
  if (const int fault = fault_handler.signal()) {
    record_crash(fault);
  } else if (status == UnwindingPanic::exit_status && panics_.unwinding() != nullptr) {
    crashes_.record_unwound_panic(crasher(), *panics_.unwinding());
  } else if (world_.role == Role::main && config_.crash_exit_codes[static_cast<unsigned>(status)]) {
    crashes_.record_exit(status);
  }
}

void Runtime::reached_panic_site(Address pc) {
  if (world_.role == Role::searching) return;
  const MemoryLock lock;
  // Within a block, only the program counter's bit for Thumb is up to date.
  BridgeRegisters registers = bridge_registers();
  registers.pc = pc + (registers.pc - bridge_code_address(registers.pc));
  const std::optional<FatalPanic> panic = panics_.reached(registers);
  if (panic && fault_handler.signal() == 0) crashes_.record_fatal_panic(crasher(), *panic);
}

// In translated code the registers are not all up to date, so a stack waits for the safe point.
void Runtime::time_out(bool by_clock) {
  if (!by_clock && may_be_reporting(jobs_.current(), panics_)) return;
  if (config_.record_hangs && !run_over_) {
    hang_due = by_clock;
    bridge_request_safe_point();
  } else {
    end_run(Outcome::timeout, 0, by_clock);
  }
}

void Runtime::end_with_hang() {
  const bool by_clock = std::exchange(hang_due, std::nullopt).value_or(false);
  crashes_.record_hang(true);
  end_run(Outcome::timeout, 0, by_clock);
}

void Runtime::signal_delivered(int signal, bool is_fault) {
  signals_.make_real();
  tracer_.signal_delivered();
  if (is_fault ? signal == SIGTRAP : signal != SIGABRT) return;
  if (fault_handler.signal() == 0) crashes_.entering_handler(signal);
  fault_handler.enter(signal);
}

void Runtime::end_for(const heap::HeapError& error) {
  const int signal = Crashes::found(error.kind, error.address);
  if (survives_fatal_signal(signal)) return;
  sigset_t none;
  sigemptyset(&none);
  std::signal(signal, SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  std::raise(signal);
}

bool Runtime::survives_fatal_signal(int signal) {
  if (world_.role != Role::main) {
    record_crash(signal);
    prctl(PR_SET_DUMPABLE, 0);  // A limit of zero does not stop a core from being piped away.
    return false;
  }
  signals_.make_real();
  end_run(Outcome::crash, signal);
  return true;
}

}  // namespace braid::runtime
