/* What syscalls.c needs for a 32-bit guest. */
#ifndef BRAID_BRIDGE_SYSCALLS32_H
#define BRAID_BRIDGE_SYSCALLS32_H

#include "abi.h"

/* The host's number for a guest call that has another name on the host, or -1. */
int bridge_counterpart_of(int guest_number);

/* Returns false if the arguments are in memory that cannot be read. */
bool bridge_widen_arguments(struct BridgeSyscall* call);
int64_t bridge_pass_on_narrowed(struct BridgeSyscall call);
int64_t bridge_narrow_result(const struct BridgeSyscall* call, int64_t result);

#endif
