/* QEMU's headers, in the order that they need, and what the bridge's files share. */
#ifndef BRAID_BRIDGE_QEMU_HEADERS_H
#define BRAID_BRIDGE_QEMU_HEADERS_H

/* clang-format off */
#include <qemu/osdep.h>
#include <qemu.h>
#include <user-internals.h>
#include <user-mmap.h>
#include <loader.h>
#include <exec/exec-all.h>
#include <exec/page-protection.h>
#include <exec/translation-block.h>
#include <user/page-protection.h>
#include <signal-common.h>
#include <user/signal.h>
#include <fd-trans.h>
#include <elf.h>
#include <sys/syscall.h>
#include <qemu/rcu.h>
#include <qemu/xxhash.h>
#include <accel/tcg/cpu-ops.h>
#include <accel/tcg/internal-common.h>
#include <tcg/tcg-op.h>
#include <tcg/tcg-internal.h>
#include <tcg/tcg-temp-internal.h>
#include <tcg/tcg-gvec-desc.h>
#include <exec/helper-head.h.inc>
/* clang-format on */

#include "abi.h"
#include "bridge.h"

/* A spare bit of cflags, which is part of a block's key: this translation logs comparisons. */
#define CF_BRAID_WATCH 0x00080000
/* Two more spare bits, which mark the tracer's two translations. */
#define CF_BRAID_CONCRETE 0x00100000
#define CF_BRAID_SYMBOLIC 0x00200000
/* This translation checks for floating-point traps. */
#define CF_BRAID_TRAPS 0x00400000
#define CF_BRAID_VARIANTS (CF_BRAID_WATCH | CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC | CF_BRAID_TRAPS)

/* translation.c. The block and the instruction that are being translated. */
struct BridgePosition {
  uint64_t block; /* A count of the translations so far. */
  uint64_t pc;
};
extern struct BridgePosition bridge_position;

/* Both generate a jump that is taken if bridge_watch_only has ruled the record out. The caller
 * generates its helper's call, and then sets the label. */
TCGLabel* bridge_gen_unless_site_watched(uint64_t site);
TCGLabel* bridge_gen_unless_calls_watched(void);

/* The block's address as a jump would give it, with the lowest bit set for Thumb and MIPS16. */
uint64_t bridge_pointer_to(const TranslationBlock* block);

/* comparisons.c. The first gives 0 unless this instruction's comparisons are logged. Each pointer
 * is a TCGv_i32 or a TCGv_i64. */
uint64_t bridge_watched_site(void);
TCGv_i64 bridge_gen_widened(void* value);
void bridge_gen_log_floats(void* left, void* right);

/* probes.c. The TCGv of the register at this offset in the CPU's state. */
void* bridge_register_at(size_t offset);

/* trace_modes.c. Generates the tracer's code that precedes an indirect jump. */
void bridge_gen_traced_jump(TCGv target, bool is_return);

/* x86_vectors.c and x86_floats.c */
void bridge_use_host_vectors(void);
void bridge_watch_floats(void);

/* x86_strings.c. Called for each instruction that is translated. */
void bridge_gen_bulk_string(uint64_t pc);

/* x86_wide_moves.c. A pass over a block's ops, which returns true if it has changed them. */
bool bridge_gen_wide_moves(void);

/* x86_traps.c. The second is a pass over a block's ops, and returns true if it has changed them.
 * The third gives the floating-point units the state in which a program starts. */
void bridge_watch_float_masks(void);
bool bridge_gen_float_traps(void);
void bridge_reset_floats(void);
void bridge_set_mxcsr(uint32_t value);

/* native/hand_over.c. Both ends are included. */
void bridge_forget_fast_jumps(uint64_t first, uint64_t last);

/* memory.c. Whenever mappings may have changed since translated code last ran. */
void bridge_forget_protections(void);

/* process.c. Both are laid out as CPUArchState. */
void bridge_copy_registers(void* to, const void* from);

/* Describes a function that translated code calls. Its types are QEMU's: i32, i64, ptr, env. */
#define BRIDGE_HELPER(function, call_flags, types) \
  static TCGHelperInfo function##_info = {         \
      .func = (function), .name = #function, .flags = (call_flags), .typemask = (types)}

#endif
