#include <braid/executors/qemu/runtime/crashes.hpp>

#include <csignal>

#include <braid/executors/qemu/runtime/bridge/probes.h>
#include <braid/executors/qemu/runtime/heap/checker.hpp>
#include <braid/executors/qemu/runtime/panics.hpp>
#include <braid/executors/qemu/runtime/x86_access.hpp>

namespace braid::runtime {
namespace {

using protocol::Crasher;
using protocol::Machine;
using protocol::Milestone;

// How far past the end of its stack one frame can take a thread, and still be known for that.
constexpr Address largest_frame = 16 << 20;

Machine machine() {
  const std::string_view name = bridge_cpu_name;
  if (name == "x86_64") return Machine::x86_64;
  if (name == "i386") return Machine::x86_32;
  return name == "arm" ? Machine::arm : Machine::aarch64;
}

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

// Never 0. The guest's addresses are the same in every run.
std::uint64_t place_of(std::uint64_t code, Address sp) {
  return content_hash(bytes_in(std::array{code, sp})) | 1;
}

bool is_sign_of_a_bug(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGTRAP || signal == SIGABRT;
}

}  // namespace

thread_local BridgeInterruption Crashes::latest;
thread_local Crashes::Signalled Crashes::handled;
thread_local std::optional<CrashKind> Crashes::heap_error;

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

// A child that crashes before any process has used the input does so on every run, as one that
// tests the CPU does. The executor names the place if it finds that a later one is no different.
bool Crashes::counts_in_child(std::uint64_t place) const {
  protocol::Job& job = jobs_.current();
  // It may only be missing a parent that a limit has ended.
  const protocol::Ending ending = job.ending.load();
  const bool cut_off = (ending.known && ending.outcome == Outcome::timeout) ||
                       protocol::Clock::now() > jobs_.deadline();
  if (cut_off || !job.crash_claims.passed(Milestone::touched_input)) return false;
  if (place != channel_.habitual_crash) return true;
  job.crash_claims.pass(Milestone::habitual_crash);
  return false;
}

protocol::CrashRecord& Crashes::begin(Crasher who) const {
  protocol::CrashRecord& record = channel_.crash_record(jobs_.current(), who);
  record.fault = {};
  record.machine = machine();
  record.at_exit.registers = {};
  modules_.list_code(record);
  return record;
}

void Crashes::write(Crasher who, std::uint64_t place, const auto& fill) {
  // Another thread that crashes must not end the process while this one is writing.
  const MemoryLock lock;
  protocol::CrashClaims& claims = jobs_.current().crash_claims;
  if ((who == Crasher::child && !counts_in_child(place)) || !claims.claim(who)) return;
  protocol::CrashRecord& record = begin(who);
  fill(record);
  record.fault.place = place;
  claims.finish(who);
}

void Crashes::record_signal(Crasher who, int signal, bool in_handler,
                            const heap::Checker* checker) {
  // A handler that raises its signal again, and returns, has it arrive where the first did.
  const BridgeRegisters& earlier = handled.interruption.registers;
  const bool raised_again = earlier.pc == latest.registers.pc && earlier.sp == latest.registers.sp;
  const Signalled cause = handled.signal != 0 && (in_handler || (raised_again && !latest.is_fault))
                              ? handled
                              : Signalled{latest, signal};
  const bool is_own = cause.interruption.is_fault || (raised >> (cause.signal & 31) & 1) != 0;
  if (who == Crasher::child && !(is_own && is_sign_of_a_bug(cause.signal))) return;

  const BridgeRegisters& registers = cause.interruption.registers;
  write(who, place_of(registers.pc, registers.sp), [&](protocol::CrashRecord& record) {
    record.fault = fault_of(cause.interruption, cause.signal);
    if (heap_error && !in_handler) {
      record.fault.kind = *heap_error;
      record.fault.has_address = 1;
      record.fault.address = latest.address;
    }
    if (checker != nullptr) checker->explain(record);
    copy_stack(record.stack, registers);
    if (record.fault.kind != CrashKind::abort) return;
    record.error_output.copy(channel_.control.error_output);
    record.fault.source = rust_source_in(record.stack);
    if (record.fault.source != 0) record.fault.cause = FindingKind::panic;
  });
}

void Crashes::record_fatal_panic(Crasher who, const BridgeRegisters& registers) {
  write(who, place_of(bridge_return_address(), registers.sp), [&](protocol::CrashRecord& record) {
    record.fault.cause = FindingKind::panic;
    record.fault.kind = CrashKind::abort;
    copy_stack(record.stack, registers);
  });
}

void Crashes::record_unwound_panic(Crasher who, const UnwindingPanic& panic) {
  write(who, place_of(panic.source, 0), [&](protocol::CrashRecord& record) {
    record.fault.cause = FindingKind::panic;
    record.fault.kind = CrashKind::abort;
    record.fault.source = panic.source + 2 * panic.passed_on_at;
    record.stack.registers = panic.stack.registers;
    record.stack.start = panic.stack.start;
    record.stack.size = panic.stack.size;
    std::copy_n(panic.stack.bytes.begin(), panic.stack.size, record.stack.bytes.begin());
    if (!panic.in_other_thread) copy_stack(record.at_exit, bridge_registers());
  });
}

void Crashes::record_exit(int status) {
  write(Crasher::main, 0, [&](protocol::CrashRecord& record) {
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
