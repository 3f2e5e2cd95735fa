/* The bridge's part in running the guest's threads on one CPU, and in giving them signals. Signals
 * are numbered as on x86 (constants.h), and a set has bit N - 1 for signal N. */
#ifndef BRAID_BRIDGE_THREADS_H
#define BRAID_BRIDGE_THREADS_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

/* threads.c. A context is a thread's registers, signal mask and alternate stack. */

extern const size_t bridge_context_size;
void bridge_save_context(void* context);
void bridge_load_context(const void* context);

/* Turns the CPU into the child of the clone that it is making. `tls` may be null. */
void bridge_become_child(uint64_t stack, const uint64_t* tls);

/* Whether the CPU has just executed the hint that it is in a spin loop. QEMU then stops it. */
bool bridge_is_spinning(void);

/* Whether clone's argument for thread-local storage comes before the one for the child's id. */
extern const bool bridge_clone_has_tls_first;

/* signals.c. `info` is a siginfo_t of the guest's word size, but otherwise in the host's form. */

enum { bridge_siginfo_size = 128 };
typedef unsigned __int128 BridgeSignals;

/* These return false if the guest cannot read or write that memory. */
bool bridge_load_signals(uint64_t address, BridgeSignals* signals);
bool bridge_store_signals(uint64_t address, BridgeSignals signals);
bool bridge_load_siginfo(uint64_t address, void* info);
bool bridge_store_siginfo(uint64_t address, const void* info);

enum BridgeDisposition {
  bridge_signal_default,
  bridge_signal_ignored,
  bridge_signal_handled,
  bridge_signal_handled_with_restart,
};
enum BridgeDisposition bridge_disposition(int signal);

bool bridge_ignores_children(void); /* They then leave no zombies. */
bool bridge_ignores_stops(void);    /* Of children. */

BridgeSignals bridge_blocked_signals(void);
BridgeSignals bridge_blocked_by_handler(int signal);
int bridge_host_signal(int signal); /* 0 if QEMU has no host signal to spare for it. */

/* Notes where a signal has found the thread, before it has any effect. */
void bridge_interrupt(void);

/* Sets up the handler's frame. `mask`, if it is not null, is that of the call that it ended. */
void bridge_enter_handler(const void* info, const BridgeSignals* mask);

/* Hands each signal that the host has sent to `runtime_host_signal`, before QEMU delivers it. */
void bridge_take_host_signals(void);
void runtime_host_signal(const void* info);

/* The host's ppoll, which a signal that is not in `blocked` ends. */
void bridge_wait_on_host(struct pollfd* descriptors, size_t count, const struct timespec* timeout,
                         BridgeSignals blocked);

/* Has QEMU deal with what is pending, and bring the host's mask up to date. This reaches the safe
 * point's hook. */
void bridge_check_signals(void);

#ifdef __cplusplus
}
#endif

#endif
