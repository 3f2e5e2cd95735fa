/* Passes the CPU between QEMU's main loop and the fast translator. */
#include <immintrin.h>

#include <braid/emulator/bridge/qemu_headers.h>
#include <braid/emulator/native/native.h>

/* clang-format off */
#include <exec/helper-proto.h>
/* clang-format on */

#pragma GCC target("fsgsbase")

enum { arithmetic_flags = CC_O | CC_S | CC_Z | CC_A | CC_P | CC_C };

static bool started;

static uint8_t code_space(void) { return (uint8_t)(thread_cpu->tcg_cflags >> CF_CLUSTER_SHIFT); }

bool bridge_start_fast_translation(const uint16_t* counters, size_t count) {
  return started = native_start(counters, count);
}

/* Only TCG traces, steps, or runs 32-bit code. */
static bool needs_tcg(const CPUState* cpu, const CPUX86State* env) {
  return cpu->cflags_next_tb != UINT32_MAX ||
         (cpu->tcg_cflags & (CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC)) != 0 ||
         (env->eflags & (TF_MASK | RF_MASK)) != 0 ||
         (env->hflags & (HF_CS64_MASK | HF_INHIBIT_IRQ_MASK)) != HF_CS64_MASK ||
         env->segs[R_FS].base >> 47 != 0;
}

bool braid_hook_execute(CPUState* cpu) {
  const CPUX86State* env = cpu_env(cpu);
  return started && !needs_tcg(cpu, env) &&
         native_execute(env->eip, code_space(), cpu->tcg_cflags & CF_BRAID_WATCH);
}

bool braid_hook_host_fault(int host_signal, siginfo_t* info, void* context) {
  return started && native_recover(host_signal, info, context);
}

void braid_hook_code_changed(uint64_t start, uint64_t last) {
  if (started) native_invalidate(start, last, code_space());
}

void bridge_forget_fast_jumps(uint64_t first, uint64_t last) {
  if (started) native_forget_jumps(first, last, code_space());
}

void bridge_warm_fragment(struct BridgeFragment fragment) {
  bridge_forget_protections();
  if (started) native_warm(fragment, code_space());
}

/* The host's FS is the emulator's own, so translated code finds the guest's in GS. */
static void lend_thread_pointer(uint64_t pointer) {
  static uint64_t lent;
  if (pointer != lent) _writegsbase_u64(lent = pointer);
}

/* Translated code only reads it, and the emulator does no x87 arithmetic. */
static void lend_x87_control(uint16_t word) {
  uint16_t lent = 0;
  __asm__ volatile("fnstcw %0" : "=m"(lent));
  if (word != lent) __asm__ volatile("fldcw %0" : : "m"(word));
}

void bridge_lend_cpu(struct NativeCpu* cpu) {
  CPUX86State* env = cpu_env(thread_cpu);
  lend_thread_pointer(env->segs[R_FS].base);
  lend_x87_control(env->fpuc);
  update_mxcsr_from_sse_status(env);
  memcpy(cpu->registers, env->regs, sizeof cpu->registers);
  cpu->flags = cpu_compute_eflags(env);
  cpu->vectors = env->xmm_regs;
  cpu->mxcsr = (uint16_t)env->mxcsr;
  cpu->fuel = thread_cpu->braid_fuel;
}

void bridge_take_back_cpu(const struct NativeCpu* cpu) {
  CPUX86State* env = cpu_env(thread_cpu);
  memcpy(env->regs, cpu->registers, sizeof cpu->registers);
  env->eip = cpu->pc;
  env->cc_op = CC_OP_EFLAGS;
  env->cc_src = cpu->flags & arithmetic_flags;
  env->df = cpu->flags & DF_MASK ? -1 : 1;
  if (cpu->mxcsr != env->mxcsr) bridge_set_mxcsr(cpu->mxcsr);
  thread_cpu->braid_fuel = cpu->fuel;
}

void bridge_leave_block_to_tcg(void) { thread_cpu->cflags_next_tb = thread_cpu->tcg_cflags; }

void bridge_enter_kernel(void) {
  CPUX86State* env = cpu_env(thread_cpu);
  env->exception_is_int = 0;
  env->exception_next_eip = env->eip + 2;
  thread_cpu->exception_index = EXCP_SYSCALL;
  thread_cpu->exit_request = true;
}

void bridge_protect_code(uint64_t page) {
  mmap_lock();
  page_protect(page);
  mmap_unlock();
}
