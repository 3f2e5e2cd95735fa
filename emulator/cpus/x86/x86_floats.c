/* Floating-point comparisons on x86, and conversions to integers.
 *
 * QEMU does each in a helper, and the flags that it leaves say nothing of the operands. So each
 * helper is replaced by a wrapper, which logs the operands if the run watches comparisons. */
#include <braid/emulator/bridge/qemu_headers.h>

/* clang-format off */
#include <exec/helper-proto.h>
#include <fpu/softfloat.h>
#include <tcg/insn-start-words.h>
/* clang-format on */

/* `host_pc` is where the helper returns to, which QEMU can map to the guest's instruction. */
static void log_floats(uintptr_t host_pc, uint64_t left, uint64_t right, unsigned width,
                       enum BridgeRelation relation, bool holds) {
  uint64_t instruction[TARGET_INSN_START_WORDS];
  if (!cpu_unwind_state_data(thread_cpu, host_pc, instruction)) return;
  const uint64_t site = runtime_covered_location(instruction[0]);
  if (site != 0) runtime_compared(site, left, right, width, relation, holds);
}

/* These use a copy of the floating-point status, so that logging raises no flag in the guest. */

static void log_single(uintptr_t host_pc, const CPUX86State* env, ZMMReg* left, ZMMReg* right) {
  float_status status = env->sse_status;
  log_floats(host_pc, left->ZMM_S(0), right->ZMM_S(0), sizeof(float32), bridge_floating,
             float32_lt_quiet(left->ZMM_S(0), right->ZMM_S(0), &status));
}

static void log_double(uintptr_t host_pc, const CPUX86State* env, ZMMReg* left, ZMMReg* right) {
  float_status status = env->sse_status;
  log_floats(host_pc, left->ZMM_D(0), right->ZMM_D(0), sizeof(float64), bridge_floating,
             float64_lt_quiet(left->ZMM_D(0), right->ZMM_D(0), &status));
}

static void log_extended(uintptr_t host_pc, const CPUX86State* env) {
  float_status status = env->fp_status;
  const float64 left = floatx80_to_float64(env->fpregs[env->fpstt].d, &status);
  const float64 right = floatx80_to_float64(env->ft0, &status);
  log_floats(host_pc, left, right, sizeof(float64), bridge_floating,
             float64_lt_quiet(left, right, &status));
}

/* The helpers, each with how it is logged. */
#define FLAG_SETTERS(EACH)  \
  EACH(comiss, log_single)  \
  EACH(ucomiss, log_single) \
  EACH(comisd, log_double)  \
  EACH(ucomisd, log_double)

#define PREDICATE(EACH, name) EACH(cmp##name##ss, log_single) EACH(cmp##name##sd, log_double)
/* Only the predicates that compilers use for C's operators are logged. */
#define MASK_SETTERS(EACH) \
  PREDICATE(EACH, eq)      \
  PREDICATE(EACH, neq)     \
  PREDICATE(EACH, lt)      \
  PREDICATE(EACH, nlt)     \
  PREDICATE(EACH, le)      \
  PREDICATE(EACH, nle)     \
  PREDICATE(EACH, ge)      \
  PREDICATE(EACH, gt)

#define X87_COMPARISONS(EACH)       \
  EACH(fcom_ST0_FT0, log_extended)  \
  EACH(fucom_ST0_FT0, log_extended) \
  EACH(fcomi_ST0_FT0, log_extended) \
  EACH(fucomi_ST0_FT0, log_extended)

#define TRUNCATIONS_TO(EACH, size) EACH(cvttss2s##size, ZMM_S) EACH(cvttsd2s##size, ZMM_D)
#ifdef TARGET_X86_64
#define TRUNCATIONS(EACH) TRUNCATIONS_TO(EACH, i) TRUNCATIONS_TO(EACH, q)
#else
#define TRUNCATIONS(EACH) TRUNCATIONS_TO(EACH, i)
#endif

static bool watching(CPUX86State* env) {
  return unlikely(env_cpu(env)->tcg_cflags & CF_BRAID_WATCH);
}

#define DEFINE_FLAG_SETTER(name, log)                               \
  static void name(CPUX86State* env, ZMMReg* left, ZMMReg* right) { \
    if (watching(env)) log(GETPC(), env, left, right);              \
    helper_##name(env, left, right);                                \
  }
FLAG_SETTERS(DEFINE_FLAG_SETTER)

#define DEFINE_MASK_SETTER(name, log)                                           \
  static void name(CPUX86State* env, ZMMReg* to, ZMMReg* left, ZMMReg* right) { \
    if (watching(env)) log(GETPC(), env, left, right);                          \
    helper_##name(env, to, left, right);                                        \
  }
MASK_SETTERS(DEFINE_MASK_SETTER)

#define DEFINE_X87_COMPARISON(name, log)  \
  static void name(CPUX86State* env) {    \
    if (watching(env)) log(GETPC(), env); \
    helper_##name(env);                   \
  }
// NOLINTNEXTLINE(readability-identifier-naming): the names are QEMU's.
X87_COMPARISONS(DEFINE_X87_COMPARISON)

#define DEFINE_TRUNCATION(name, lane)                                                        \
  static typeof(helper_##name(NULL, NULL)) name(CPUX86State* env, ZMMReg* from) {            \
    if (watching(env)) {                                                                     \
      log_floats(GETPC(), from->lane(0), 0, sizeof from->lane(0), bridge_truncation, false); \
    }                                                                                        \
    return helper_##name(env, from);                                                         \
  }
TRUNCATIONS(DEFINE_TRUNCATION)

#define REPLACE(name, how)                 \
  extern TCGHelperInfo helper_info_##name; \
  helper_info_##name.func = (name);

void bridge_watch_floats(void) {
  FLAG_SETTERS(REPLACE)
  MASK_SETTERS(REPLACE)
  X87_COMPARISONS(REPLACE)
  TRUNCATIONS(REPLACE)
}
