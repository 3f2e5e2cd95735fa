#include <braid/emulator/kernel/time/vdso.hpp>

#include <ctime>

#include <braid/emulator/bridge/faults.h>
#include <braid/emulator/protocol/guest_cpu.hpp>

namespace braid::runtime {
namespace {

// On i386 every other system call is made in the vDSO too, by a stub that returns at once.
bool is_in_general_stub(Address pc) {
  constexpr std::uint8_t function_return = 0xc3;
  return protocol::cpu_named(bridge_cpu_name).machine == Machine::x86_32 &&
         load_guest<std::uint8_t>(pc) == function_return;
}

// It passes the other clocks on to the kernel.
bool vdso_has(clockid_t clock) {
  return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
         clock == CLOCK_REALTIME_COARSE || clock == CLOCK_MONOTONIC_COARSE ||
         clock == CLOCK_BOOTTIME || clock == CLOCK_TAI;
}

}  // namespace

std::optional<Address> fault_in_vdso(const Syscall& call, Result result) {
  const Arg output = call.entry.vdso_result;
  if (result != -EFAULT || output == no_arg) return std::nullopt;
  const Address pc = bridge_program_counter();
  if (page_floor(pc) != bridge_vdso() || is_in_general_stub(pc)) return std::nullopt;
  // Either the first argument names a clock, or it is the result, which a time zone may follow.
  if (output > 0) return vdso_has(call.int_arg(0)) ? std::optional(call.args[1]) : std::nullopt;
  const bool is_sound =
      call.args[0] == 0 || bridge_can_access(call.args[0], 2 * bridge_word_size, PROT_WRITE);
  return call.args[is_sound ? 1 : 0];
}

}  // namespace braid::runtime
