/* The bridge's part in recording a crash. */
#ifndef BRAID_BRIDGE_FAULTS_H
#define BRAID_BRIDGE_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As protocol::Registers. */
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
  bool is_fault; /* An instruction raised it. The rest holds only then. */
  bool has_address;
  bool writes;
  uint64_t address;
  uint64_t jump; /* The indirect jump that led straight to `pc`, or 0. */
};

/* Leaves `interruption` alone unless a signal is about to be delivered. */
void bridge_note_interruption(struct BridgeInterruption* interruption);

/* Before an indirect jump that was not in the cache, as a wild one never is. */
void bridge_note_jump(uint64_t from, uint64_t to);

#ifdef __cplusplus
}
#endif

#endif
