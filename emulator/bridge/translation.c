/* The code that is added to every block's exits: edge counters, fuel, and a cache for indirect
 * jumps. All three are inline; a helper runs only when the fuel is out or the cache misses.
 *
 * A backward or indirect jump burns one unit of fuel. Every loop has one, so that is where work is
 * counted and where the CPU notices that it should stop. */

#include <braid/emulator/native/native.h>

#include "domains.h"
#include "faults.h"
#include "heap.h"
#include "probes.h"
#include "qemu_headers.h"

/* clang-format off */
#include <exec/tb-flush.h>
/* clang-format on */

enum {
  full_tank = 4096,
  jump_cache_size = 1 << 14,
};

/* Translated code takes a cached jump if its target and key match. The key hashes the CPU flags
 * that select a translation, and the jump's own address if its edges are counted. */
struct CachedJump {
  uint64_t target;
  uint64_t key;
  const void* code;
  uint16_t* counter;
};

struct JumpCache {
  struct CachedJump jumps[jump_cache_size];
  /* The slots in use, so that emptying the cache does not touch all of it. */
  unsigned listed_count;
  uint16_t listed[jump_cache_size];
};

#define FROM_ENV(field) \
  ((intptr_t)offsetof(ArchCPU, parent_obj.field) - (intptr_t)offsetof(ArchCPU, env))

struct BridgePosition bridge_position;

struct BridgeWatched bridge_watched;

#if defined(TARGET_ARM) && !defined(TARGET_AARCH64)
uint64_t bridge_pointer_to(const TranslationBlock* block) {
  return block->pc | FIELD_EX64(block->cs_base, TBFLAG_AM32, THUMB);
}

static void gen_add_mode_bit(TCGv_i64 target, TCGv_i64 spare) {
  tcg_gen_ld8u_i64(spare, tcg_env, offsetof(CPUARMState, thumb));
  tcg_gen_or_i64(target, target, spare);
}
#elif defined(TARGET_MIPS)
uint64_t bridge_pointer_to(const TranslationBlock* block) {
  return block->pc | extract32(block->flags, MIPS_HFLAG_M16_SHIFT, 1);
}

/* `hflags` is a global of TCG's, but the branch of the check for fuel has stored it. */
static void gen_add_mode_bit(TCGv_i64 target, TCGv_i64 spare) {
  tcg_gen_ld32u_i64(spare, tcg_env, offsetof(CPUMIPSState, hflags));
  tcg_gen_extract_i64(spare, spare, MIPS_HFLAG_M16_SHIFT, 1);
  tcg_gen_or_i64(target, target, spare);
}
#else
uint64_t bridge_pointer_to(const TranslationBlock* block) { return block->pc; }

static void gen_add_mode_bit(TCGv_i64 target G_GNUC_UNUSED, TCGv_i64 spare G_GNUC_UNUSED) {}
#endif

static struct BridgeBlock key_of(const TranslationBlock* block) {
  return (struct BridgeBlock){block->pc, block->cs_base, block->flags, tb_cflags(block)};
}

void braid_hook_new_cpu(CPUState* cpu) {
  cpu->braid_jump_cache = mmap(NULL, sizeof(struct JumpCache), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g_assert(cpu->braid_jump_cache != MAP_FAILED);
  cpu->braid_fuel = full_tank;
}

void braid_hook_code_invalidated(CPUState* cpu) {
  struct JumpCache* cache = cpu->braid_jump_cache;
  while (cache->listed_count > 0) cache->jumps[cache->listed[--cache->listed_count]].key = 0;
}

void bridge_forget_jumps_into(uint64_t start, uint64_t size) {
  struct JumpCache* cache = thread_cpu->braid_jump_cache;
  for (unsigned index = cache->listed_count; index-- > 0;) {
    struct CachedJump* jump = &cache->jumps[cache->listed[index]];
    if (jump->target - start >= size) continue;
    jump->key = 0;
    cache->listed[index] = cache->listed[--cache->listed_count];
  }
  tcg_flush_jmp_cache(thread_cpu);
  bridge_forget_fast_jumps(start, start + size - 1);
}

void braid_hook_translated(TranslationBlock* block) { runtime_translated(key_of(block)); }

void braid_hook_linked(TranslationBlock* from, int exit, TranslationBlock* to) {
  runtime_linked(key_of(from), exit, key_of(to));
}

void bridge_forget_indirect_jumps(void) {
  mmap_lock();
  braid_hook_code_invalidated(thread_cpu);
  mmap_unlock();
  bridge_forget_fast_jumps(0, UINT64_MAX);
}

void bridge_watch_comparisons(bool watch) {
  bridge_forget_protections();
  thread_cpu->tcg_cflags &= ~(uint32_t)CF_BRAID_WATCH;
  thread_cpu->tcg_cflags |= watch ? CF_BRAID_WATCH : 0;
}

/* The safe point keeps QEMU from linking a block of one kind to one of the other. */
void bridge_stop_watching(void) {
  bridge_watch_comparisons(false);
  bridge_request_safe_point();
}

void bridge_watch_only(uint64_t site, bool calls) {
  bridge_watched = (struct BridgeWatched){site != 0 ? UINT32_MAX : 0, (uint32_t)site, calls};
}

void bridge_refuel(void) { thread_cpu->braid_fuel = full_tank; }

uint64_t bridge_fuel_used(void) { return (uint64_t)(full_tank - thread_cpu->braid_fuel); }

void bridge_request_safe_point(void) { cpu_exit(thread_cpu); }

void bridge_abandon_block(void) {
  thread_cpu->exception_index = EXCP_INTERRUPT;
  cpu_loop_exit(thread_cpu);
}

/* The helpers. */

void bridge_refuel_if_empty(void) {
  if (thread_cpu->braid_fuel >= 0) return;
  const uint64_t used = bridge_fuel_used();
  bridge_refuel();
  runtime_count_work(used);
}
BRIDGE_HELPER(bridge_refuel_if_empty, TCG_CALL_NO_RWG, dh_typemask(void, 0));

bool bridge_pass_indirect_jump(uint64_t from, uint64_t to) {
  bridge_note_jump(from, to);
  bridge_refuel_if_empty();
  return runtime_indirect_jump(from, to);
}

static void cache_jump(uint64_t site, uint32_t key, const TranslationBlock* to) {
  struct JumpCache* cache = thread_cpu->braid_jump_cache;
  const uint16_t slot = (bridge_pointer_to(to) ^ key) % jump_cache_size;
  if (cache->jumps[slot].key == 0) {
    cache->listed[cache->listed_count++] = slot;
    runtime_cached_jump(site, key, key_of(to));
  }
  cache->jumps[slot] = (struct CachedJump){bridge_pointer_to(to), key, to->tc.ptr,
                                           site != 0 ? runtime_edge_counter(site, to->pc) : NULL};
}

/* Handles a cache miss, and returns the host code to run. `site` is 0 if edges are not counted. */
static const void* resolve_jump(uint64_t site, uint32_t key, uint64_t from) {
  struct BridgeBlock next = {.variant = thread_cpu->tcg_cflags};
  cpu_get_tb_cpu_state(cpu_env(thread_cpu), &next.pc, &next.base, &next.flags);
  const bool may_cache = bridge_pass_indirect_jump(from, next.pc);

  /* A wild target faults in the look-up, before it can become an edge. */
  mmap_lock();
  const TranslationBlock* block =
      braid_export_tb_lookup(thread_cpu, next.pc, next.base, next.flags, next.variant);
  if (site != 0) {
    uint16_t* counter = runtime_edge_counter(site, next.pc);
    ++*counter;
    runtime_edge_taken(counter);
  }
  /* On the way to a safe point, the target may be another kind of translation than the jump. */
  const bool stays = block != NULL && !cpu_loop_exit_requested(thread_cpu);
  if (stays && may_cache) cache_jump(site, key, block);
  mmap_unlock();
  return stays ? block->tc.ptr : tcg_code_gen_epilogue;
}
BRIDGE_HELPER(resolve_jump, TCG_CALL_NO_WG,
              dh_typemask(ptr, 0) | dh_typemask(i64, 1) | dh_typemask(i32, 2) |
                  dh_typemask(i64, 3));

/* Code generation. */

static void gen_increment(TCGv_ptr counter) {
  TCGv_i32 count = tcg_temp_new_i32();
  tcg_gen_ld16u_i32(count, counter, 0);
  tcg_gen_addi_i32(count, count, 1);
  tcg_gen_st16_i32(count, counter, 0);
  bridge_gen_edge_taken(counter);
}

static void gen_burn_fuel(TCGLabel* if_empty) {
  TCGv_i32 fuel = tcg_temp_new_i32();
  tcg_gen_ld_i32(fuel, tcg_env, FROM_ENV(braid_fuel));
  tcg_gen_subi_i32(fuel, fuel, 1);
  tcg_gen_st_i32(fuel, tcg_env, FROM_ENV(braid_fuel));
  tcg_gen_brcondi_i32(TCG_COND_LT, fuel, 0, if_empty);
}

static void gen_goto_code(TCGv_ptr code) {
  tcg_gen_op1(INDEX_op_goto_ptr, TCG_TYPE_PTR, tcgv_ptr_arg(code));
}

static TCGv_i32 gen_load_watched(size_t offset) {
  TCGv_i32 field = tcg_temp_new_i32();
  tcg_gen_ld_i32(field, tcg_constant_ptr(&bridge_watched), (intptr_t)offset);
  return field;
}

TCGLabel* bridge_gen_unless_site_watched(uint64_t site) {
  TCGLabel* skip = gen_new_label();
  TCGv_i32 masked = gen_load_watched(offsetof(struct BridgeWatched, mask));
  tcg_gen_andi_i32(masked, masked, (int32_t)site);
  tcg_gen_brcond_i32(TCG_COND_NE, masked, gen_load_watched(offsetof(struct BridgeWatched, bits)),
                     skip);
  return skip;
}

TCGLabel* bridge_gen_unless_calls_watched(void) {
  TCGLabel* skip = gen_new_label();
  tcg_gen_brcondi_i32(TCG_COND_EQ, gen_load_watched(offsetof(struct BridgeWatched, calls)), 0,
                      skip);
  return skip;
}

void braid_gen_instruction(uint64_t pc) {
  if (pc == tcg_ctx->gen_tb->pc) ++bridge_position.block;
  bridge_position.pc = pc;
  bridge_gen_probe(pc);
  bridge_gen_heap_site(pc);
#ifdef TARGET_I386
  bridge_gen_bulk_string(pc);
#endif
}

void braid_gen_edge(uint64_t pc, uint64_t destination) {
  if (runtime_covered_location(pc) == 0) return;
  gen_increment(tcg_constant_ptr(runtime_edge_counter(pc, destination)));
}

/* The code that follows this returns to QEMU's main loop, and runs until the exit is linked. */
void braid_gen_goto_tb(unsigned exit, bool backward) {
  if (!backward) {
    tcg_gen_goto_tb(exit);
    return;
  }
  TCGLabel* leave = gen_new_label();
  gen_burn_fuel(leave);
  tcg_gen_goto_tb(exit);
  gen_set_label(leave);
  tcg_gen_call0(bridge_refuel_if_empty, &bridge_refuel_if_empty_info, NULL);
}

/* A return is no edge: the call's edge already says where it goes. */
void braid_gen_indirect_jump(uint64_t pc, void* target, bool is_return) {
  const TranslationBlock* block = tcg_ctx->gen_tb;
  const uint64_t site = !is_return && runtime_covered_location(pc) != 0 ? pc : 0;
  /* The key is positive, so that it fits an immediate operand and matches no empty slot. */
  const uint32_t key =
      qemu_xxhash6(site, block->cs_base, block->flags, block->cflags) >> 2 | 1U << 30;

  TCGLabel* miss = gen_new_label();
  TCGv_i64 address = tcg_temp_new_i64();
  TCGv_i64 field = tcg_temp_new_i64();
  TCGv_ptr jump = tcg_temp_new_ptr();
  TCGv_ptr pointer = tcg_temp_new_ptr();

  bridge_gen_traced_jump((TCGv)target, is_return);
  if (is_return) bridge_gen_return_made(target);
  gen_burn_fuel(miss);
  tcg_gen_extu_tl_i64(address, (TCGv)target);
  gen_add_mode_bit(address, field);
  tcg_gen_xori_i64(field, address, key % jump_cache_size);
  tcg_gen_andi_i64(field, field, jump_cache_size - 1);
  tcg_gen_muli_i64(field, field, sizeof(struct CachedJump));
  tcg_gen_trunc_i64_ptr(jump, field);
  tcg_gen_ld_ptr(pointer, tcg_env, FROM_ENV(braid_jump_cache));
  tcg_gen_add_ptr(jump, jump, pointer);

  tcg_gen_ld_i64(field, jump, offsetof(struct CachedJump, target));
  tcg_gen_brcond_i64(TCG_COND_NE, field, address, miss);
  tcg_gen_ld_i64(field, jump, offsetof(struct CachedJump, key));
  tcg_gen_brcondi_i64(TCG_COND_NE, field, key, miss);
  if (site != 0) {
    tcg_gen_ld_ptr(pointer, jump, offsetof(struct CachedJump, counter));
    gen_increment(pointer);
  }
  tcg_gen_ld_ptr(pointer, jump, offsetof(struct CachedJump, code));
  gen_goto_code(pointer);

  gen_set_label(miss);
  TCGv_ptr resolved = tcg_temp_new_ptr();
  const uint64_t from = pc + (bridge_pointer_to(block) - block->pc);
  tcg_gen_call3(resolve_jump, &resolve_jump_info, tcgv_ptr_temp(resolved),
                tcgv_i64_temp(tcg_constant_i64((int64_t)site)),
                tcgv_i32_temp(tcg_constant_i32((int32_t)key)),
                tcgv_i64_temp(tcg_constant_i64((int64_t)from)));
  gen_goto_code(resolved);
}

/* Warming up: translating in advance the blocks that a worker has needed. */

/* Null for a block that this process cannot safely translate: the worker may have had other code
 * there, and neither a fault nor a full buffer could be handled outside QEMU's main loop. */
static TranslationBlock* warm(struct BridgeBlock key) {
  enum { longest_instruction = 16 };
  const bool ordinary =
      ((key.variant ^ thread_cpu->tcg_cflags) & ~(uint32_t)(CF_BRAID_VARIANTS | CF_PARALLEL)) == 0;
  if (!ordinary || !bridge_can_access(key.pc, longest_instruction, PROT_EXEC) ||
      (bridge_protection(key.pc) | bridge_protection(key.pc + longest_instruction)) & PROT_WRITE) {
    return NULL;
  }
  mmap_lock();
  TranslationBlock* block =
      braid_export_tb_lookup(thread_cpu, key.pc, key.base, key.flags, key.variant);
  if (block == NULL && tcg_code_size() < tcg_code_capacity() / 2) {
    block = tb_gen_code(thread_cpu, key.pc, key.base, key.flags, (int)key.variant);
  }
  mmap_unlock();
  return block;
}

void bridge_warm_block(struct BridgeBlock block) { warm(block); }

void bridge_warm_exit(struct BridgeBlock from, int exit, struct BridgeBlock to) {
  TranslationBlock* source = warm(from);
  TranslationBlock* destination = warm(to);
  if (source != NULL && destination != NULL &&
      source->jmp_reset_offset[exit] != TB_JMP_OFFSET_INVALID) {
    braid_export_tb_add_jump(source, exit, destination);
  }
}

void bridge_warm_indirect_jump(uint64_t site, uint32_t key, struct BridgeBlock to) {
  const TranslationBlock* block = warm(to);
  if (block != NULL && (site == 0 || bridge_protection(site) & PROT_EXEC)) {
    cache_jump(site, key, block);
  }
}
