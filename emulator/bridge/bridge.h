/* The boundary between QEMU, whose headers are C only, and the runtime. The files beside this one
 * are the only code that reaches into QEMU. Functions act on the calling thread's CPU. */
#ifndef BRAID_BRIDGE_H
#define BRAID_BRIDGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* process.c */

/* A system call that returns this is made again after the next safe point. */
extern const int64_t bridge_restart;

void bridge_before_load(void);
void bridge_after_load(void);
/* What Linux does after it has built a signal's frame, and QEMU does not. */
void bridge_start_handler(void);
/* Selects the translation that is safe beside other threads and processes, and returns the last
 * choice. If QEMU had to do that itself, it would discard all translated code. */
bool bridge_use_atomics(bool atomic);
uint64_t bridge_entry_point(void);
uint64_t bridge_program_counter(void);
uint64_t bridge_stack_pointer(void);
uint64_t bridge_stack_top(void); /* The top of the first thread's stack. */
uint64_t bridge_stack_bottom(void);
void bridge_set_stack_bottom(uint64_t bottom);
uint64_t bridge_environment_start(void); /* The bounds of the initial environment. */
uint64_t bridge_environment_end(void);
uint64_t bridge_signal_stack_bottom(void); /* 0 unless the guest is on its alternate stack. */
uint64_t bridge_argument_from_end(unsigned position);
/* At the program's entry point, takes the empty ones among its last arguments out of `argv`. */
void bridge_drop_empty_arguments(unsigned last);
const char* bridge_program_name(void); /* As on the command line. */
const char* bridge_program_path(void); /* With links resolved. */

/* These save and restore the registers, the signal handlers, the program break and the types of
 * descriptors. */
void bridge_save_state(void);
void bridge_restore_state(void);
pid_t bridge_fork(void);

/* QEMU converts the data of some types of descriptor, so it has to hear what is done without it. */
void bridge_note_eventfd(int fd);
void bridge_note_duplicate(int fd, int copy);
void bridge_note_closed(int fd);

/* memory.c. Protections are PROT_* bits. */

void* bridge_host_address(uint64_t address);
uint64_t bridge_guest_address(const void* host);
bool bridge_can_access(uint64_t address, uint64_t size, int protection);
uint64_t bridge_accessible(uint64_t address, uint64_t size, int protection); /* How many bytes. */
bool bridge_is_mapped(uint64_t address);
bool bridge_is_uniform(uint64_t start, uint64_t size); /* All mapped, and with one protection. */
/* For memory that the guest may never read itself. Returns how many bytes could be read. */
size_t bridge_try_read(void* buffer, uint64_t address, size_t size);
void bridge_note_mapped(uint64_t start, uint64_t size);
const char* bridge_string(uint64_t address);
int bridge_protection(uint64_t address);
/* The same but faster, for the helpers of translated code. It is wrong within a system call. */
int bridge_cached_protection(uint64_t address);
bool bridge_holds_translated_code(uint64_t address);
bool bridge_is_plain_memory(uint64_t start, uint64_t size); /* Anonymous, writable, no code. */
uint64_t bridge_find_free_range(uint64_t lowest, uint64_t size);
uint64_t bridge_program_break(void);
void bridge_each_region(void* context,
                        void (*visit)(void* context, uint64_t start, uint64_t end, int protection));
bool bridge_map_anonymous(uint64_t start, uint64_t size);
bool bridge_map_fixed(uint64_t start, uint64_t size, int protection);
/* Replaces a shared mapping of a file by one of this file, with the same protection. */
void bridge_share_file(uint64_t start, uint64_t size, int fd, uint64_t offset);
/* Maps inaccessible pages, at `hint` if they are free. Returns where, or UINT64_MAX. */
uint64_t bridge_reserve(uint64_t hint, uint64_t size);
/* Both take over reserved pages. The first grows the mapping that ends at `start`. The second moves
 * and grows a mapping, and unmaps or empties its old pages. Both set errno if they fail. */
bool bridge_extend(uint64_t start, uint64_t size);
bool bridge_move(uint64_t from, uint64_t size, uint64_t to, uint64_t new_size, bool unmaps);
/* The host's mremap to a fixed address, for any number of mappings. QEMU hears nothing of it. */
bool bridge_move_on_host(void* from, size_t size, void* to, size_t new_size, int flags);
/* QEMU's record of a page. The second leaves the host's mappings alone. */
int bridge_page_flags(uint64_t address);
void bridge_reset_page_flags(uint64_t start, uint64_t size, int flags);
void bridge_unmap(uint64_t start, uint64_t size);
void bridge_invalidate_code(uint64_t start, uint64_t size);
void bridge_lock_memory(void);
void bridge_unlock_memory(void);
void bridge_free_deferred(void);

/* translation.c */

struct BridgeBlock {
  uint64_t pc;
  uint64_t base;
  uint32_t flags;
  uint32_t variant;
};

/* An edge, as the fast translator knows it (native/fragment.hpp). */
struct BridgeFragment {
  uint64_t from;
  uint64_t to;
  uint8_t kind;
  uint8_t length;
  bool watched;
};

/* Returns false if TCG has to do all the work. These are the counters of all edges. */
bool bridge_start_fast_translation(const uint16_t* counters, size_t count);

/* Chooses the translations that log comparisons and calls, or the plain ones. */
void bridge_watch_comparisons(bool watch);
/* Goes back to the plain ones from within translated code. That takes a few more blocks. */
void bridge_stop_watching(void);
/* Spares the runtime most comparisons at other sites, and unwanted calls. 0 stands for all sites.
 */
void bridge_watch_only(uint64_t site, bool calls);
static const uint64_t bridge_no_site = 1;
void bridge_refuel(void);
uint64_t bridge_fuel_used(void);
void bridge_forget_indirect_jumps(void);
/* Has the next indirect jump to these pages check that they are mapped. */
void bridge_forget_jumps_into(uint64_t start, uint64_t size);

/* Both leave translated code for QEMU's main loop (a safe point). The second does so at once. */
void bridge_request_safe_point(void);
void bridge_abandon_block(void);

/* These redo a translation or a link that a worker has reported, so later workers inherit it. */
void bridge_warm_block(struct BridgeBlock block);
void bridge_warm_exit(struct BridgeBlock from, int exit, struct BridgeBlock to);
void bridge_warm_indirect_jump(uint64_t site, uint32_t key, struct BridgeBlock to);
void bridge_warm_fragment(struct BridgeFragment fragment);

/* What the bridge asks of the runtime. */

void runtime_translated(struct BridgeBlock block);
void runtime_linked(struct BridgeBlock from, int exit, struct BridgeBlock to);
void runtime_cached_jump(uint64_t site, uint32_t key, struct BridgeBlock to);

/* 0 if the address is in no covered module. */
uint64_t runtime_covered_location(uint64_t pc);
uint16_t* runtime_edge_counter(uint64_t from, uint64_t to);
void runtime_count_work(uint64_t work);

/* Before an indirect jump that was not in the cache. Returns whether it may be put there. */
bool runtime_indirect_jump(uint64_t from, uint64_t to);

enum BridgeRelation {
  bridge_equality,
  bridge_signed_order,
  bridge_unsigned_order,
  bridge_floating,
  bridge_truncation
};
void runtime_compared(uint64_t site, uint64_t left, uint64_t right, unsigned width,
                      enum BridgeRelation relation, bool holds);
void runtime_called(uint64_t return_address, uint64_t first, uint64_t second, uint64_t third);

#ifdef __cplusplus
}
#endif

#endif
