/* The fast translator. It runs x86-64 code on an x86-64 host by copying most instructions as they
 * are, and leaves the rest to TCG. This is its boundary with the bridge, and it exists only in the
 * emulator for x86-64. docs/internals/emulator.md describes the design. */
#ifndef BRAID_NATIVE_H
#define BRAID_NATIVE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include <braid/emulator/bridge/bridge.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns false if this host cannot run the translator's code. The others need it to have
 * started. */
bool native_start(const uint16_t* counters, size_t count);

/* Runs the guest from `pc` for a while. Returns false if TCG has to run the block there. */
bool native_execute(uint64_t pc, uint8_t space, bool watched);

/* In the handler of a signal that an instruction has raised. Returns false for other code's. */
bool native_recover(int signal, const siginfo_t* info, ucontext_t* context);

/* These act on one code space (programs.h). The second is as bridge_forget_jumps_into. */
void native_invalidate(uint64_t start, uint64_t last, uint8_t space);
void native_forget_jumps(uint64_t start, uint64_t last, uint8_t space);
void native_warm(struct BridgeFragment fragment, uint8_t space);

/* What the translator asks of the bridge. */

/* The part of the CPU's state that translated code uses. */
struct NativeCpu {
  uint64_t registers[16];
  uint64_t flags; /* The arithmetic ones, and the direction. */
  uint64_t pc;
  void* vectors; /* They stay in QEMU's state, 64 bytes apart. */
  uint32_t mxcsr;
  int32_t fuel;
};
void bridge_lend_cpu(struct NativeCpu* cpu);
void bridge_take_back_cpu(const struct NativeCpu* cpu);

/* As TCG's code does when it has burnt fuel, and when it has not cached an indirect jump. The
 * second returns whether the jump may be cached. */
void bridge_refuel_if_empty(void);
bool bridge_pass_indirect_jump(uint64_t from, uint64_t to);

/* x86.c. `opcode` is the low half of a conditional jump's. `subtrahend` is null after any other
 * operation. */
void bridge_log_condition(uint64_t site, unsigned opcode, bool holds, unsigned width,
                          uint64_t result, const uint64_t* subtrahend);

/* translation.c. A site is watched if its low half has these bits under the mask. */
extern struct BridgeWatched {
  uint32_t mask;
  uint32_t bits;
  uint32_t calls;
} bridge_watched;

/* Has TCG run the next block, even if that has a fast translation. */
void bridge_leave_block_to_tcg(void);

/* Has QEMU's main loop do what the `syscall` at the program counter asks. */
void bridge_enter_kernel(void);

/* Makes a write to this page invalidate its code. */
void bridge_protect_code(uint64_t page);

/* What it asks of the runtime. */

uint32_t runtime_module_at(uint64_t pc);
void runtime_translated_fragment(struct BridgeFragment fragment);

#ifdef __cplusplus
}
#endif

#endif
