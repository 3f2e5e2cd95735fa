/* A uniform interface to what differs between guest CPUs: calling convention, address layout and
 * system calls. It lets the runtime be compiled once for all of them. */
#ifndef BRAID_BRIDGE_ABI_H
#define BRAID_BRIDGE_ABI_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* calling_convention.c */

extern const char bridge_cpu_name[]; /* QEMU's name for the guest CPU. */
extern const unsigned bridge_word_size;

/* The first two are valid at a function's entry, and the third just after a function that returns a
 * pointer to code. `bridge_code_address` clears a pointer's mode bit, as the others do. */
uint64_t bridge_function_argument(unsigned index);
uint64_t bridge_return_address(void);
uint64_t bridge_returned_function(void);
uint64_t bridge_code_address(uint64_t pointer);

/* structures.c */

extern const bool bridge_big_endian;

struct BridgeStructures {
  int last_signal;
  uint8_t narrow_id_size; /* Of a user or a group, in the original form of a call. */
  uint8_t lock_holder;    /* The offset of l_pid in struct flock, and in struct flock64. */
  uint8_t wide_lock_holder;
  uint32_t narrow_infinity; /* In a struct rlimit whose fields have 32 bits. */
};
extern const struct BridgeStructures bridge_structures;

/* Whether a 64-bit argument in two registers has to start at an even one. */
bool bridge_aligns_pairs(void);
bool bridge_put_stat(uint64_t address, const struct stat* status, bool narrow);
bool bridge_get_epoll_event(uint64_t address, struct epoll_event* event);
bool bridge_put_epoll_event(uint64_t address, size_t index, struct epoll_event event);

/* memory.c */

struct BridgeLayout {
  uint64_t program; /* Where a position-independent program is loaded. */
  uint64_t stack_top;
  uint64_t mappings;
  uint64_t end;
  uint64_t on_host; /* The host address of the guest's address 0. */
};
extern const struct BridgeLayout bridge_layout;

/* Unmaps pages on the host, or makes them inaccessible if the guest's range must stay reserved. */
int bridge_give_back(uint64_t start, uint64_t size);

/* syscalls.c */

/* A system call in the host's terms: `stat64` is stat, `mmap2`'s offset is in bytes, split offsets
 * are joined, and constants are the host's (constants.h). Structures keep the guest's form. */
struct BridgeSyscall {
  int number; /* -1 if the host has nothing like it. */
  uint64_t args[6];
  int guest_number;
  bool narrow; /* It is a 32-bit CPU's original form of the call, with narrow times and ids. */
};

enum { bridge_max_syscalls = 512 };
enum { bridge_max_guest_number = 4000 + bridge_max_syscalls }; /* MIPS starts at 4000. */
const char* bridge_syscall_name(int guest_number);             /* Null if there is no such call. */
int bridge_host_syscall(int guest_number);
int64_t bridge_pass_on(struct BridgeSyscall call);

int64_t runtime_syscall(const struct BridgeSyscall* call);

#ifdef __cplusplus
}
#endif

#endif
