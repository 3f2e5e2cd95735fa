/* Probes in translated code. Only a probed instruction costs anything. */

#include "probes.h"

#include <braid/emulator/bridge/tracing/trace_gen.h>

#include "heap.h"

static void watch_site(const void* site, uint64_t pc) { runtime_probe_reached(site, pc); }
BRIDGE_HELPER(watch_site, TCG_CALL_NO_WG, dh_typemask(i64, 1) | dh_typemask(i64, 2));

static uint64_t intervene_at_site(const void* site, uint64_t pc) {
  if (!runtime_probe_reached(site, pc)) return false;
  bridge_leave_function();
  return true;
}
BRIDGE_HELPER(intervene_at_site, 0,
              dh_typemask(i64, 0) | dh_typemask(i64, 1) | dh_typemask(i64, 2));

BRIDGE_HELPER(runtime_panic_site_reached, TCG_CALL_NO_WG, dh_typemask(i64, 1));

static int register_number_at(size_t offset) {
  int number = 0;
  while (tcg_ctx->temps[number].kind != TEMP_GLOBAL ||
         tcg_ctx->temps[number].mem_offset != (intptr_t)offset) {
    ++number;
  }
  return number;
}

void* bridge_register_at(size_t offset) {
  return temp_tcgv_i32(&tcg_ctx->temps[register_number_at(offset)]);
}

static void gen_intervention(const void* site, uint64_t pc) {
  TCGLabel* goes_on = gen_new_label();
  TCGv_i64 has_returned = tcg_temp_new_i64();
  tcg_gen_call2(intervene_at_site, &intervene_at_site_info, tcgv_i64_temp(has_returned),
                number_argument((uintptr_t)site), number_argument(pc));
  tcg_gen_brcondi_i64(TCG_COND_EQ, has_returned, 0, goes_on);
  braid_gen_indirect_jump(pc, bridge_register_at(bridge_program_counter_offset), true);
  gen_set_label(goes_on);
}

/* Every instruction is tested, not only a block's first. A traced run records nothing, but it has
 * to take the same path as a plain one. */
void bridge_gen_probe(uint64_t pc) {
  const bool is_traced = tcg_ctx->gen_tb->cflags & (CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC);
  if (!is_traced && runtime_is_panic_site(pc)) {
    tcg_gen_call1(runtime_panic_site_reached, &runtime_panic_site_reached_info, NULL,
                  number_argument(pc));
  }
  const void* site = runtime_probe_site(pc);
  if (site == NULL) return;
  if (runtime_probes_intervene()) {
    gen_intervention(site, pc);
  } else if (!is_traced) {
    tcg_gen_call2(watch_site, &watch_site_info, NULL, number_argument((uintptr_t)site),
                  number_argument(pc));
  }
}

/* QEMU names each register after the CPU's manual, but for a few. */
int bridge_find_register(const char* name) {
#if defined(TARGET_AARCH64)
  if (strcmp(name, "x30") == 0) name = "lr";
  if (name[0] == 'r') return -1; /* It has the registers of 32-bit ARM too. */
#elif defined(TARGET_ARM)
  if (strcmp(name, "sp") == 0) name = "r13";
  if (strcmp(name, "lr") == 0) name = "r14";
#endif
  for (int number = 0; number < tcg_ctx->nb_globals; ++number) {
    const TCGTemp* temp = &tcg_ctx->temps[number];
    if (temp->kind != TEMP_GLOBAL || strcmp(temp->name, name) != 0) continue;
    /* Translated code does not keep the program counter up to date. */
    if (temp->mem_offset != (intptr_t)bridge_program_counter_offset) return number;
  }
  return -1;
}

int bridge_result_register(void) { return register_number_at(bridge_result_offset); }

static void* home_of(const TCGTemp* temp) { return (char*)cpu_env(thread_cpu) + temp->mem_offset; }

uint64_t bridge_read_register(int number) {
  const TCGTemp* temp = &tcg_ctx->temps[number];
  uint64_t value = 0;
  memcpy(&value, home_of(temp), (size_t)tcg_type_size(temp->type));
  return value;
}

void bridge_write_register(int number, uint64_t value) {
  const TCGTemp* temp = &tcg_ctx->temps[number];
  memcpy(home_of(temp), &value, (size_t)tcg_type_size(temp->type));
}

bool bridge_peek(void* buffer, uint64_t address, size_t size) {
  const int flags = address == (abi_ulong)address ? page_get_flags((abi_ulong)address) : 0;
  if (!(flags & PAGE_READ)) return false;
  if (flags & PAGE_ANON) {
    memcpy(buffer, bridge_host_address(address), size);
    return true;
  }
  /* A page past the end of a mapped file looks readable, but raises SIGBUS. */
  const struct iovec local = {buffer, size};
  const struct iovec remote = {bridge_host_address(address), size};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}
