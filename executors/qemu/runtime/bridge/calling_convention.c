/* Where a function finds its integer arguments and its return address, and leaves its result. */

#include "probes.h"
#include "qemu_headers.h"

uint64_t bridge_function_argument(unsigned index) {
  static const int registers[] = {R_EDI, R_ESI, R_EDX, R_ECX, R_R8, R_R9};
  return cpu_env(thread_cpu)->regs[registers[index]];
}

uint64_t bridge_return_address(void) {
  abi_ulong address = 0;
  return get_user_ual(address, bridge_stack_pointer()) == 0 ? address : 0;
}

uint64_t bridge_returned_function(void) { return cpu_env(thread_cpu)->regs[R_EAX]; }
