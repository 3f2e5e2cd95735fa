#include <braid/emulator/instrument/crashes.hpp>

#include <csignal>

#include <braid/emulator/bridge/probes.h>
#include <braid/emulator/heap/checker.hpp>
#include <braid/emulator/instrument/panics.hpp>
#include <braid/emulator/instrument/stray_returns.hpp>
#include <braid/emulator/instrument/x86_access.hpp>
#include <braid/emulator/protocol/guest_cpu.hpp>

namespace braid::runtime {
namespace {

using protocol::Crasher;
using protocol::Milestone;

// How far past the end of its stack one frame can take a thread, and still be known for that.
constexpr Address largest_frame = 16 << 20;

Machine machine() { return protocol::cpu_named(bridge_cpu_name).machine; }

bool allows(Address address, int protection) {
  return (bridge_protection(address) & protection) != 0;
}

// A write to a new frame, which starts at most a page below the stack pointer.
bool overflows_stack(Address address, Address sp) {
  const std::optional<Address> stack = stack_at(sp);
  return stack && address < *stack && address + page_size >= sp && sp >= page_size;
}

bool instruction_stores(Address pc) {
  if (machine() != Machine::x86_64 && machine() != Machine::x86_32) return false;
  X86Code code{};
  bridge_try_read(code.data(), pc, code.size());
  return x86_stores(code, machine() == Machine::x86_64);
}

CrashKind kind_of_access(const BridgeInterruption& fault) {
  const Address pc = bridge_code_address(fault.registers.pc);
  const bool writes = fault.writes;
  if (!allows(pc, PROT_EXEC) || (fault.has_address && fault.address == pc && !writes)) {
    return CrashKind::execute;
  }
  if (!writes && !instruction_stores(pc)) return CrashKind::read;
  return fault.has_address && overflows_stack(fault.address, fault.registers.sp)
             ? CrashKind::stack_overflow
             : CrashKind::write;
}

protocol::Fault fault_of(const BridgeInterruption& interruption, int signal) {
  protocol::Fault fault{};
  fault.signal = static_cast<std::uint8_t>(signal);
  if (signal == SIGABRT) fault.kind = CrashKind::abort;
  if (signal == SIGFPE) fault.kind = CrashKind::division;  // ARM's routines raise it themselves.
  if (!interruption.is_fault) return fault;
  if (signal == SIGILL) fault.kind = CrashKind::illegal_instruction;
  if (signal == SIGSEGV || signal == SIGBUS) {
    fault.kind = kind_of_access(interruption);
    fault.has_address = interruption.has_address ? 1 : 0;
    fault.address = interruption.address;
    fault.jump = interruption.jump;
  }
  return fault;
}

bool is_sign_of_a_bug(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGTRAP || signal == SIGABRT;
}

}  // namespace

BridgeInterruption Crashes::latest;
Crashes::Signalled Crashes::handled;
Crashes::StrayReturn Crashes::stray;
std::optional<CrashKind> Crashes::heap_error;

std::optional<Address> stack_at(Address sp) {
  for (Address at = sp; at - sp < largest_frame; at = page_floor(at) + page_size) {
    if (allows(at, PROT_WRITE)) return at;
  }
  return std::nullopt;
}

std::size_t copy_stack(std::span<std::uint8_t> bytes, Address start) {
  std::size_t size = 0;
  while (size < bytes.size()) {
    const Address at = start + size;
    const auto part = std::min<std::size_t>(bytes.size() - size, page_size - at % page_size);
    if (!allows(at, PROT_WRITE) || !bridge_peek(&bytes[size], at, part)) break;
    size += part;
  }
  return size;
}

int Crashes::found(CrashKind kind, Address address) {
  latest = {bridge_registers(), true, true, kind == CrashKind::write, address, 0};
  heap_error = kind;
  return kind == CrashKind::read || kind == CrashKind::write ? SIGSEGV : SIGABRT;
}

bool Crashes::notes_stray_return(Address from, Address to) const {
  // A program that survives for longer probably meant it.
  constexpr Work aftermath = work_per_millisecond / 10;
  if (!is_stray_return(from, to)) return false;
  // One stray return leads to others.
  if (work_so_far() >= stray.blamed_until) stray = {{from, to}, work_so_far() + aftermath};
  jobs_.current().stray_return = stray.jump;
  return true;
}

bool Crashes::counts(Crasher who) const {
  const protocol::Job& job = jobs_.current();
  // It may only be missing a process that a limit has ended.
  const protocol::Ending ending = job.ending.load();
  if (ending.known &&
      (ending.outcome == Outcome::timeout || ending.outcome == Outcome::out_of_memory)) {
    return false;
  }
  if (who == Crasher::main) return true;
  if (job.crash_claims.passed(Milestone::cut_off)) return false;
  // A crash before any process has used the input happens on every run, as in a test of the CPU.
  if (job.crash_claims.passed(Milestone::touched_input)) return true;
  channel_.control.child_crashed_early = true;
  return false;
}

protocol::CrashRecord& Crashes::begin(Crasher who) const {
  protocol::CrashRecord& record = channel_.crash_record(jobs_.current(), who);
  record.fault = {};
  record.fault.over_quota = jobs_.current().over_quota;
  record.work = jobs_.current().work;
  record.machine = machine();
  record.has_sanitizer = panics_.has_sanitizer();
  record.at_exit.registers = {};
  modules_.list_code(record);
  return record;
}

void Crashes::write(Crasher who, const auto& fill) {
  const MemoryLock lock;
  protocol::CrashClaims& claims = jobs_.current().crash_claims;
  if (!counts(who) || !claims.claim(who)) return;
  fill(begin(who));
  claims.finish(who);
}

void Crashes::record_signal(Crasher who, int signal, bool in_handler,
                            const heap::Checker* checker) {
  // A handler that raises its signal again, and returns, has it arrive where the first did.
  const BridgeRegisters& earlier = handled.interruption.registers;
  const bool raised_again = earlier.pc == latest.registers.pc && earlier.sp == latest.registers.sp;
  const Signalled cause = handled.signal != 0 && (in_handler || (raised_again && !latest.is_fault))
                              ? handled
                              : Signalled{latest, signal, jobs_.current().over_quota};
  const bool is_own = cause.interruption.is_fault || (raised >> (cause.signal & 31) & 1) != 0;
  if (who == Crasher::child && !(is_own && is_sign_of_a_bug(cause.signal))) return;

  write(who, [&](protocol::CrashRecord& record) {
    record.fault = fault_of(cause.interruption, cause.signal);
    record.fault.over_quota = cause.over_quota;
    if (heap_error && !in_handler) {
      record.fault.kind = *heap_error;
      record.fault.has_address = 1;
      record.fault.address = latest.address;
    }
    if (work_so_far() < stray.blamed_until) record.fault.stray_return = stray.jump;
    if (checker != nullptr) checker->explain(record);
    copy_stack(record.stack, cause.interruption.registers);
    if (record.fault.kind != CrashKind::abort) return;
    record.error_output.copy(channel_.control.error_output);
    record.fault.source = rust_source_in(record.stack);
    if (record.fault.source != 0) record.fault.cause = FindingKind::panic;
  });
}

void Crashes::record_fatal_panic(Crasher who, const FatalPanic& panic) {
  write(who, [&](protocol::CrashRecord& record) {
    record.fault.cause = FindingKind::panic;
    record.fault.kind = panic.kind;
    copy_stack(record.stack, panic.registers);
  });
}

void Crashes::record_unwound_panic(Crasher who, const UnwindingPanic& panic) {
  write(who, [&](protocol::CrashRecord& record) {
    record.fault.cause = FindingKind::panic;
    record.fault.kind = CrashKind::abort;
    record.fault.source = panic.source + 2 * panic.other_source;
    record.stack.registers = panic.stack.registers;
    record.stack.start = panic.stack.start;
    record.stack.size = panic.stack.size;
    std::copy_n(panic.stack.bytes.begin(), panic.stack.size, record.stack.bytes.begin());
    if (!panic.in_other_thread) copy_stack(record.at_exit, bridge_registers());
  });
}

void Crashes::record_exit(int status) {
  write(Crasher::main, [&](protocol::CrashRecord& record) {
    record.fault.cause = FindingKind::exit_status;
    record.fault.status = static_cast<std::uint8_t>(status);
    copy_stack(record.stack, bridge_registers());
  });
}

void Crashes::record_hang(bool timed_out) {
  const MemoryLock lock;
  protocol::CrashClaims& claims = jobs_.current().crash_claims;
  if (timed_out ? !claims.claim(Crasher::hang) : claims.claimed(Crasher::hang)) return;
  copy_stack(begin(Crasher::hang).stack, bridge_registers());
  claims.finish(Crasher::hang);
}

}  // namespace braid::runtime
