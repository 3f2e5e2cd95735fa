/* Gives the runtime the registers and the details of a fault, for the record of a crash. */
#ifndef BRAID_BRIDGE_FAULTS_H
#define BRAID_BRIDGE_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The same fields as protocol::Registers. */
struct BridgeRegisters {
  uint64_t pc;
  uint64_t sp;
  uint64_t fp;
  uint64_t lr;
};
struct BridgeRegisters bridge_registers(void);

/* The page through which the C library makes some system calls, or 0. */
uint64_t bridge_vdso(void);

/* A thread as a signal found it, before any handler's frame was set up. */
struct BridgeInterruption {
  struct BridgeRegisters registers;
  bool is_fault; /* An instruction raised the signal. Only then are the next fields set. */
  bool has_address;
  bool writes;
  uint64_t address;
  uint64_t jump; /* The indirect jump that led straight to `pc`, or 0. */
};

/* Leaves `interruption` alone unless a signal is about to be delivered. */
void bridge_note_interruption(struct BridgeInterruption* interruption);

/* Gives the current thread the SIGSEGV of a write to that address. */
void bridge_raise_write_fault(uint64_t address);

/* Called before each indirect jump that misses the cache, which a wild jump always does. */
void bridge_note_jump(uint64_t from, uint64_t to);

#ifdef __cplusplus
}
#endif

#endif
