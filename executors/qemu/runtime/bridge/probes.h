/* The bridge's part in probes. */
#ifndef BRAID_BRIDGE_PROBES_H
#define BRAID_BRIDGE_PROBES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* calling_convention.c. The first two hold at a function's entry, the third where it returns to.
 * An address of code is that of its first byte. */
uint64_t bridge_function_argument(unsigned index);
uint64_t bridge_return_address(void);
uint64_t bridge_returned_function(void);

/* probes.c */

/* Adds a call of runtime_probe_reached before each probed instruction of the block that is being
 * translated. Returns whether there was one. */
bool bridge_gen_probes(void);

/* Copies from one page, which the guest may be unable to read. Returns whether it could. */
bool bridge_peek(void* buffer, uint64_t address, size_t size);

/* What the bridge asks of the runtime. A site is null if there is no probe there. */
const void* runtime_probe_site(uint64_t pc);
void runtime_probe_reached(const void* site);

#ifdef __cplusplus
}
#endif

#endif
