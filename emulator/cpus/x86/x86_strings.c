/* `rep stos` and `rep movs` in bulk. Compilers use them for memset and memcpy, and QEMU goes one
 * element at a time. A helper does most of the elements first, if that cannot fault, and QEMU's
 * own loop does the rest. */
#include <braid/emulator/bridge/heap.h>
#include <braid/emulator/bridge/qemu_headers.h>

enum {
  /* Below this, finding out whether the pages are there costs more than the loop. */
  fewest_elements = 48,
  /* QEMU jumps back to the instruction after this many. Stopping short of that keeps the run's
   * work the same, and its limits in force. */
  elements_per_round = 1 << 16,
  /* Shorter repetitions are no work, so the fast translator need not count them. */
  fewest_counted = 256,
  bytes_per_unit_of_work = 128,
};

static void burn_fuel_for(const CPUX86State* env, uint32_t width) {
  const uint64_t count = MIN(env->regs[R_ECX], elements_per_round);
  if (count >= fewest_counted)
    thread_cpu->braid_fuel -= (int32_t)(count * width / bytes_per_unit_of_work);
}

static uint64_t elements_in_bulk(const CPUX86State* env) {
  const uint64_t count = env->regs[R_ECX];
  return env->df == 1 && count > fewest_elements ? (count - 2) % elements_per_round : 0;
}

/* Null unless the memory is anonymous. A file's pages can fault although they are mapped. */
static uint8_t* source_at(uint64_t start, uint64_t size) {
  return size > 0 && bridge_is_plain_memory(start, size) ? bridge_host_address(start) : NULL;
}

static uint8_t* destination_at(uint64_t start, uint64_t size) {
  uint8_t* const memory = source_at(start, size);
  return memory != NULL && bridge_can_access(start, size, PROT_WRITE) ? memory : NULL;
}

static void advance(CPUX86State* env, uint64_t count, uint64_t size) {
  env->regs[R_ECX] -= (target_ulong)count;
  env->regs[R_EDI] += (target_ulong)size;
}

static void bulk_store(CPUX86State* env, uint32_t width) {
  burn_fuel_for(env, width);
  const uint64_t count = elements_in_bulk(env);
  const uint64_t size = count * width;
  uint8_t* const to = destination_at(env->regs[R_EDI], size);
  if (to == NULL) return;
  const uint64_t value = env->regs[R_EAX];
  if (extract64(value ^ dup_const(MO_8, value), 0, 8 * (int)width) == 0) {
    memset(to, (uint8_t)value, size);
  } else {
    memcpy(to, &value, width);
    for (uint64_t done = width; done < size; done *= 2)
      memcpy(to + done, to, MIN(done, size - done));
  }
  advance(env, count, size);
}

static void bulk_move(CPUX86State* env, uint32_t width) {
  burn_fuel_for(env, width);
  const uint64_t count = elements_in_bulk(env);
  const uint64_t size = count * width;
  /* A destination just after the source repeats a pattern, which memmove would not. */
  if ((target_ulong)(env->regs[R_EDI] - env->regs[R_ESI]) < size) return;
  const uint8_t* const from = source_at(env->regs[R_ESI], size);
  uint8_t* const to = from != NULL ? destination_at(env->regs[R_EDI], size) : NULL;
  if (to == NULL) return;
  memmove(to, from, size);
  env->regs[R_ESI] += (target_ulong)size;
  advance(env, count, size);
}

BRIDGE_HELPER(bulk_store, 0, dh_typemask(env, 1) | dh_typemask(i32, 2));
BRIDGE_HELPER(bulk_move, 0, dh_typemask(env, 1) | dh_typemask(i32, 2));

/* Whether addresses are flat and of full size, and nothing has to see each access. */
static bool may_skip_elements(void) {
  const TranslationBlock* block = tcg_ctx->gen_tb;
  const uint32_t mode = TARGET_LONG_BITS == 64 ? HF_CS64_MASK : HF_CS32_MASK;
  const uint32_t unusual =
      HF_TF_MASK | HF_INHIBIT_IRQ_MASK | (TARGET_LONG_BITS == 64 ? 0 : HF_ADDSEG_MASK);
  return (block->flags & (mode | unusual)) == mode && !bridge_checks_heap() &&
         !(block->cflags & (CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC));
}

void bridge_gen_bulk_string(uint64_t pc) {
  enum { rep = 0xf3, rex_w = 0x48, movs = 0xa4, stos = 0xaa, longest = 3 };
  /* QEMU has checked only the block's first page. */
  if (((pc + longest - 1) ^ tcg_ctx->gen_tb->pc) >= TARGET_PAGE_SIZE) return;
  const uint8_t* code = bridge_host_address(pc);
  if (*code++ != rep || !may_skip_elements()) return;
  const bool wide = TARGET_LONG_BITS == 64 && *code == rex_w;
  const uint8_t opcode = code[wide];
  if ((opcode & ~1) != movs && (opcode & ~1) != stos) return;
  TCGHelperInfo* helper = (opcode & ~1) == movs ? &bulk_move_info : &bulk_store_info;
  const int width = !(opcode & 1) ? 1 : wide ? 8 : 4;
  tcg_gen_call2(helper->func, helper, NULL, tcgv_ptr_temp(tcg_env),
                tcgv_i32_temp(tcg_constant_i32(width)));
}
