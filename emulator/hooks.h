/* The calls that Braid's patches add to QEMU. This file is copied into QEMU's source, so a change
 * to it rebuilds QEMU. Guest addresses are uint64_t whatever the CPU. */
#ifndef BRAID_HOOKS_H
#define BRAID_HOOKS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CPUState;
struct TranslationBlock;
struct rcu_head;

/* Start-up. The first returns the guest's environment. */
char** braid_hook_before_load(void);
void braid_hook_after_load(void);
void braid_hook_new_cpu(struct CPUState* cpu);

/* Outside translated code, with no signal left to deliver: the CPU's state can be replaced. */
void braid_hook_safe_point(void);

int64_t braid_hook_syscall(int number, const uint64_t args[6]);
uint64_t braid_hook_timestamp_counter(void);

/* Paths. The second gives null unless the address stands for a string of the runtime's. */
const char* braid_hook_loader_path(const char* path);
char* braid_hook_substituted_string(uint64_t address);

/* Signals. The first two stand in for the host's calls. The third returns true to spare the
 * process. The last follows the set-up of a handler's frame. */
int braid_hook_sigaction(int host_signal, const struct sigaction* action);
void braid_hook_sigmask(const sigset_t* mask);
bool braid_hook_fatal_signal(int signal);
void braid_hook_signal_delivered(int signal, bool is_fault);

/* Memory. The first returns true if the write can be tried again. */
bool braid_hook_write_fault(uint64_t address);
void braid_hook_before_write(uint64_t start, uint64_t size);
uint64_t braid_hook_place_mapping(uint64_t hint, uint64_t size);
void* braid_hook_mmap(void* start, size_t size, int protection, int flags, int fd, off_t offset);
int braid_hook_munmap(void* start, size_t size);
void braid_hook_mapped(uint64_t start, uint64_t size, int protection, int fd, uint64_t offset);
void braid_hook_defer_free(struct rcu_head* node);

/* Translated code. */
bool braid_hook_keeps_code(void);
void braid_hook_code_invalidated(struct CPUState* cpu);
void braid_hook_translated(struct TranslationBlock* block);
void braid_hook_linked(struct TranslationBlock* from, int exit, struct TranslationBlock* to);

/* The fast translator of x86-64. The first returns true if it has run the guest in place of TCG's
 * next block, the second if it has dealt with a fault of the host's. The third says that the code
 * from `start` to `last` may change. */
bool braid_hook_execute(struct CPUState* cpu);
bool braid_hook_host_fault(int host_signal, siginfo_t* info, void* context);
void braid_hook_code_changed(uint64_t start, uint64_t last);

/* Code generation. `pc` is the address of the instruction, and `target` a TCGv. */
void braid_gen_instruction(uint64_t pc);
void braid_gen_edge(uint64_t pc, uint64_t destination);
void braid_gen_goto_tb(unsigned exit, bool backward);
void braid_gen_indirect_jump(uint64_t pc, void* target, bool is_return);
void braid_gen_call(uint64_t pc, bool indirect);

/* x86 only. */
bool braid_gen_wants_condition(uint64_t pc);
void braid_gen_condition(uint64_t pc, int condition);

/* ARM and AArch64 only. Each pointer is a TCGv_i32 or a TCGv_i64. */
enum BraidArmFlags {
  braid_arm_logic,
  braid_arm_add,
  braid_arm_subtract,
  braid_arm_borrow,
  braid_arm_float,
};
void braid_gen_arm_flags(enum BraidArmFlags source, bool wide, void* left, void* right);
void braid_gen_arm_chained(void* skipped, unsigned flags_if_skipped);
void braid_gen_arm_test(void* value, uint64_t mask, bool if_set);
void braid_gen_arm_jump(uint32_t instruction, bool thumb, void* target);
/* These may stand in for QEMU's own code, and return null or false if they do not. The first gives
 * a value that is not zero if the condition holds. */
void* braid_gen_arm_condition(int condition);
bool braid_gen_arm_untag(void* address, void* pointer);

/* MIPS only. The first precedes an instruction that may compare: `opcode` is that of its MIPS32
 * form, and its second operand is `rt` or `immediate`, of which the other is 0. The last follows a
 * branch's delay slot, and takes QEMU's flags for the branch. */
void braid_gen_mips_operation(uint32_t opcode, int rd, int rs, int rt, uint32_t immediate);
void braid_gen_mips_floats(void* left, void* right);
void braid_gen_mips_branch(uint64_t pc, uint64_t next, uint32_t flags);

/* The concolic tracer. The first returns true if it has changed the block's ops. */
bool braid_gen_symbolic_pass(void);
bool braid_gen_uses_vectors(void);
void braid_gen_enter_context(uint64_t return_address);

/* What the patches export. */
struct TranslationBlock* braid_export_tb_lookup(struct CPUState* cpu, uint64_t pc, uint64_t cs_base,
                                                uint32_t flags, uint32_t cflags);
void braid_export_tb_add_jump(struct TranslationBlock* from, int exit, struct TranslationBlock* to);
int64_t braid_export_syscall(int number, const uint64_t args[6]);
void* braid_export_signal_actions(void);
void* braid_export_brk(void);

#ifdef __cplusplus
}
#endif

#endif
