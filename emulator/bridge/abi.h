/* What differs from one guest CPU to another, in a form that does not: the runtime is compiled once
 * for all of them. */
#ifndef BRAID_BRIDGE_ABI_H
#define BRAID_BRIDGE_ABI_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#ifdef __cplusplus
extern "C" {
#endif

/* calling_convention.c */

extern const char bridge_cpu_name[]; /* QEMU's. */
extern const unsigned bridge_word_size;

/* The first two hold at a function's entry, the third where it returns to. An address of code is
 * that of its first byte, which `bridge_code_address` makes of a pointer to it. */
uint64_t bridge_function_argument(unsigned index);
uint64_t bridge_return_address(void);
uint64_t bridge_returned_function(void);
uint64_t bridge_code_address(uint64_t pointer);

/* memory.c */

struct BridgeLayout {
  uint64_t program; /* If it is position-independent. */
  uint64_t mappings;
  uint64_t end;
  uint64_t on_host; /* Of the guest's address 0. */
};
extern const struct BridgeLayout bridge_layout;

/* The host's munmap, unless the guest's addresses have to stay reserved. */
int bridge_give_back(uint64_t start, uint64_t size);

/* syscalls.c */

/* A call in the host's terms: `stat64` is stat, the offset of `mmap2` is in bytes, the halves of
 * one are joined, and the flags of `open` are the host's. What arguments point to stays the
 * guest's. */
struct BridgeSyscall {
  int number; /* -1 if the host has nothing like it. */
  uint64_t args[6];
  int guest_number;
  bool narrow; /* It is a 32-bit CPU's first call of its kind, with half-size times and ids. */
};

enum { bridge_max_syscalls = 512 };
const char* bridge_syscall_name(int guest_number); /* Null if there is no such call. */
int bridge_host_syscall(int guest_number);
int64_t bridge_pass_on(struct BridgeSyscall call);
bool bridge_put_stat(uint64_t address, const struct stat* status, bool narrow);

int64_t runtime_syscall(const struct BridgeSyscall* call);

#ifdef __cplusplus
}
#endif

#endif
