/* Calls the runtime for each edge, call and return, if a domain of features needs that. */
#ifndef BRAID_BRIDGE_DOMAINS_H
#define BRAID_BRIDGE_DOMAINS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Before anything is translated. Only TCG's code can do this. */
void bridge_report_flow(bool edges, bool calls);

/* These generate nothing unless it has been asked for. `counter` is a TCGv_ptr, and `target` a
 * TCGv. */
void bridge_gen_edge_taken(void* counter);
void bridge_gen_call_made(uint64_t return_address);
void bridge_gen_return_made(void* target);

/* What the bridge asks of the runtime. */
void runtime_edge_taken(const uint16_t* counter);
void runtime_call_made(uint64_t site, uint64_t return_address);
void runtime_return_made(uint64_t target);

#ifdef __cplusplus
}
#endif

#endif
