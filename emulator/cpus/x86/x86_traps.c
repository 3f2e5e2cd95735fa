/* Floating-point traps on x86. QEMU records the exceptions, but never raises SIGFPE for one that
 * the program has unmasked.
 *
 * Few programs unmask any. The first instruction that does so switches the process to translations
 * that have checks around QEMU's floating-point helpers, so other programs pay nothing. An SSE
 * instruction traps by itself, though here its result has been stored. An x87 instruction leaves
 * the trap to the next one that waits. */
#include <braid/emulator/bridge/qemu_headers.h>

/* clang-format off */
#include <exec/helper-proto.h>
#include <fpu/softfloat.h>
/* clang-format on */

/* The exceptions, as both units' flags and masks have them. */
enum {
  invalid = 1,
  denormal = 2,
  division_by_zero = 4,
  overflowed = 8,
  underflowed = 16,
  inexact = 32,
  all_exceptions = 63,
  sse_masks_shift = 7,
};

static void trap(CPUX86State* env, unsigned exceptions, uintptr_t host_pc) {
  const int code = exceptions & invalid                    ? TARGET_FPE_FLTINV
                   : exceptions & division_by_zero         ? TARGET_FPE_FLTDIV
                   : exceptions & overflowed               ? TARGET_FPE_FLTOVF
                   : exceptions & (denormal | underflowed) ? TARGET_FPE_FLTUND
                                                           : TARGET_FPE_FLTRES;
  cpu_restore_state(thread_cpu, host_pc);
  force_sig_fault(TARGET_SIGFPE, code, env->eip);
  bridge_abandon_block();
}

/* The same set, as QEMU's flags. */
static int soft_flags(unsigned exceptions) {
  return (exceptions & invalid ? float_flag_invalid : 0) |
         (exceptions & division_by_zero ? float_flag_divbyzero : 0) |
         (exceptions & overflowed ? float_flag_overflow : 0) |
         (exceptions & underflowed ? float_flag_underflow : 0) |
         (exceptions & inexact ? float_flag_inexact : 0);
}

static unsigned unmasked_in_sse(uint32_t mxcsr) {
  return ~mxcsr >> sse_masks_shift & all_exceptions;
}

/* A flag that is set already does not trap, so it is kept only in MXCSR. */
static void before_sse(CPUX86State* env) {
  const int watched = soft_flags(unmasked_in_sse(env->mxcsr));
  const int flags = get_float_exception_flags(&env->sse_status);
  if ((flags & watched) == 0) return;
  update_mxcsr_from_sse_status(env);
  set_float_exception_flags(flags & ~watched, &env->sse_status);
}
BRIDGE_HELPER(before_sse, TCG_CALL_NO_RWG, dh_typemask(env, 1));

static void after_sse(CPUX86State* env) {
  const unsigned unmasked = unmasked_in_sse(env->mxcsr);
  const int flags = get_float_exception_flags(&env->sse_status) & soft_flags(unmasked);
  for (unsigned each = invalid; flags != 0 && each <= inexact; each <<= 1) {
    if (flags & soft_flags(each)) trap(env, each, GETPC());
  }
}
BRIDGE_HELPER(after_sse, TCG_CALL_NO_WG, dh_typemask(env, 1));

static void before_x87(CPUX86State* env) {
  const unsigned pending = env->fpus & ~(unsigned)env->fpuc & all_exceptions;
  if (pending != 0) trap(env, pending, GETPC());
}
BRIDGE_HELPER(before_x87, TCG_CALL_NO_WG, dh_typemask(env, 1));

static bool matches_any(const char* name, const char* const* patterns) {
  for (; *patterns != NULL; ++patterns) {
    if (g_pattern_match_simple(*patterns, name)) return true;
  }
  return false;
}

/* A check around a helper that raises nothing is harmless. */
static bool is_sse_helper(const char* name) {
  static const char* const patterns[] = {"*ss",   "*sd",   "*ps*", "*pd*",
                                         "*ss_*", "*sd_*", "cvt*", NULL};
  return name[0] != 'p' && matches_any(name, patterns);
}

static bool is_waiting_x87_helper(const char* name) {
  static const char* const others[] = {"fn*",     "fclex", "fstenv", "fsave", "fxsave",
                                       "fxrstor", "fma4*", "flush*", NULL};
  return name[0] == 'f' && !matches_any(name, others);
}

static void gen_check_before(TCGOp* op, TCGHelperInfo* check) {
  tcg_ctx->emit_before_op = op;
  tcg_gen_call1(check->func, check, NULL, tcgv_ptr_temp(tcg_env));
  tcg_ctx->emit_before_op = NULL;
}

bool bridge_gen_float_traps(void) {
  if (!(tcg_ctx->gen_tb->cflags & CF_BRAID_TRAPS)) return false;
  bool has_waited = false;
  TCGOp* op = NULL;
  TCGOp* next = NULL;
  QTAILQ_FOREACH_SAFE(op, &tcg_ctx->ops, link, next) {
    if (op->opc == INDEX_op_insn_start) has_waited = false;
    if (op->opc != INDEX_op_call) continue;
    const char* name = tcg_call_info(op)->name;
    if (is_waiting_x87_helper(name)) {
      if (!has_waited) gen_check_before(op, &before_x87_info);
      has_waited = true;
    } else if (is_sse_helper(name)) {
      gen_check_before(op, &before_sse_info);
      gen_check_before(next, &after_sse_info);
    }
  }
  return true;
}

/* The instruction is executed again, in the other translation. */
static void start_checking(uintptr_t host_pc) {
  if (thread_cpu->tcg_cflags & CF_BRAID_TRAPS) return;
  thread_cpu->tcg_cflags |= CF_BRAID_TRAPS;
  cpu_restore_state(thread_cpu, host_pc);
  bridge_abandon_block();
}

static void ldmxcsr(CPUX86State* env, uint32_t value) {
  if (unmasked_in_sse(value) != 0) start_checking(GETPC());
  helper_ldmxcsr(env, value);
}

static void fldcw(CPUX86State* env, uint32_t value) {
  if ((~value & all_exceptions) != 0) start_checking(GETPC());
  helper_fldcw(env, value);
}

void bridge_watch_float_masks(void) {
  extern TCGHelperInfo helper_info_ldmxcsr;
  extern TCGHelperInfo helper_info_fldcw;
  helper_info_ldmxcsr.func = ldmxcsr;
  helper_info_fldcw.func = fldcw;
}

void bridge_set_mxcsr(uint32_t value) {
  if (unmasked_in_sse(value) != 0) thread_cpu->tcg_cflags |= CF_BRAID_TRAPS;
  cpu_set_mxcsr(cpu_env(thread_cpu), value);
}

void bridge_reset_floats(void) {
  enum { default_mxcsr = all_exceptions << sse_masks_shift };
  helper_fninit(cpu_env(thread_cpu));
  cpu_set_mxcsr(cpu_env(thread_cpu), default_mxcsr);
}
