/* Calls the runtime when the guest reaches a probe, or a function that a panic goes through. */
#ifndef BRAID_BRIDGE_PROBES_H
#define BRAID_BRIDGE_PROBES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Called for each instruction as it is translated. */
void bridge_gen_probe(uint64_t pc);

/* Copies from one page, which the guest may be unable to read. Returns whether it could. */
bool bridge_peek(void* buffer, uint64_t address, size_t size);

/* The register that a disassembler calls so, or -1. */
int bridge_find_register(const char* name);
uint64_t bridge_read_register(int number);
void bridge_write_register(int number, uint64_t value);
int bridge_result_register(void);

/* What the bridge asks of the runtime. A site is null if there is no probe there. */
const void* runtime_probe_site(uint64_t pc);
bool runtime_probes_intervene(void); /* Whether any may change the guest. */
/* Returns true if the function that starts there is to return at once. Its result has been set. */
bool runtime_probe_reached(const void* site, uint64_t pc);

/* The first tells whether a panic's function starts at `pc`. The second is called when it runs. */
bool runtime_is_panic_site(uint64_t pc);
void runtime_panic_site_reached(uint64_t pc);

#ifdef __cplusplus
}
#endif

#endif
