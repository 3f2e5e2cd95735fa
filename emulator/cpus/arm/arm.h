/* What the bridge's files for ARM, Thumb and AArch64 share. */
#ifndef BRAID_BRIDGE_ARM_H
#define BRAID_BRIDGE_ARM_H

#include <braid/emulator/bridge/qemu_headers.h>

/* A condition code without its lowest bit, which negates it. */
enum Condition { equal, carry, minus, overflow, higher, at_least, greater, always };

/* `flags` are N, Z, C and V, from bit 3 down. `code` must not be `always`. */
bool arm_condition_holds(unsigned code, unsigned flags);

/* arm_trace.c: the tracer's share of the hooks that have these names. */
void arm_trace_flags(enum BraidArmFlags source, bool wide, void* left, void* right);
void arm_trace_chained(TCGv_i32 skipped, unsigned flags_if_skipped);
TCGv_i32 arm_trace_condition(unsigned code);

#endif
