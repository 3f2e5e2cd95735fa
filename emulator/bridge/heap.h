/* The code that --check-heap adds to translated blocks. Without that flag, none is added. */
#ifndef BRAID_BRIDGE_HEAP_H
#define BRAID_BRIDGE_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "faults.h"

#ifdef __cplusplus
extern "C" {
#endif

/* calling_convention.c. The functions are valid only at a guest function's entry. The offsets are
 * within the CPU's state. */
struct BridgeRegisters bridge_registers_after_return(void);
void bridge_set_argument(unsigned index, uint64_t value); /* `index` is 0 or 1. */
void bridge_leave_function(void);
extern const size_t bridge_result_offset;
extern const size_t bridge_program_counter_offset;

/* Turns the checks on. Call it before any code is translated. `poison` is heap::Poison::bits. */
void bridge_check_heap(uint64_t start, uint64_t size, const uint8_t* poison);
bool bridge_checks_heap(void);

/* Leaves an instruction's accesses unchecked, until the second is called. */
void bridge_excuse_accesses(uint64_t pc);
void bridge_excuse_nothing(void);

/* Called for each instruction that is translated. Adds a call if a checked function starts
 * there. */
void bridge_gen_heap_site(uint64_t pc);

/* Adds a check before each access in a block's optimised ops. Returns whether it changed them. */
bool bridge_gen_heap_checks(void);

/* What the bridge asks of the runtime. The last three return only if there is no error, or if the
 * run passes over it. */

bool runtime_may_overread(uint64_t pc);
const void* runtime_heap_site(uint64_t pc, bool* allocates); /* Null if there is none. */
bool runtime_heap_call(const void* site, uint64_t* result);  /* False leaves it to the library. */
void runtime_heap_check_arguments(const void* site);
void runtime_heap_bad_access(uint64_t pc, uint64_t address, unsigned size, bool writes);

#ifdef __cplusplus
}
#endif

#endif
