/* Replaces QEMU's helpers for x86 vector instructions, which work one element at a time, with the
 * host's own instructions if it has AVX2. Image and video decoders spend most time in these. */
#include <immintrin.h>

#include <braid/emulator/bridge/qemu_headers.h>

#pragma GCC target("avx2")

/* OPERATION(QEMU's name, the intrinsic's name): destination = first OP second. */
#define BINARY_OPERATIONS(OPERATION)    \
  OPERATION(packssdw, packs_epi32)      \
  OPERATION(packsswb, packs_epi16)      \
  OPERATION(packusdw, packus_epi32)     \
  OPERATION(packuswb, packus_epi16)     \
  OPERATION(pavgb, avg_epu8)            \
  OPERATION(pavgw, avg_epu16)           \
  OPERATION(phaddd, hadd_epi32)         \
  OPERATION(phaddw, hadd_epi16)         \
  OPERATION(pmaddubsw, maddubs_epi16)   \
  OPERATION(pmaddwd, madd_epi16)        \
  OPERATION(pmuldq, mul_epi32)          \
  OPERATION(pmulhrsw, mulhrs_epi16)     \
  OPERATION(pmulhuw, mulhi_epu16)       \
  OPERATION(pmulhw, mulhi_epi16)        \
  OPERATION(pmuludq, mul_epu32)         \
  OPERATION(psadbw, sad_epu8)           \
  OPERATION(pshufb, shuffle_epi8)       \
  OPERATION(psignb, sign_epi8)          \
  OPERATION(psignd, sign_epi32)         \
  OPERATION(psignw, sign_epi16)         \
  OPERATION(punpckhbw, unpackhi_epi8)   \
  OPERATION(punpckhdq, unpackhi_epi32)  \
  OPERATION(punpckhqdq, unpackhi_epi64) \
  OPERATION(punpckhwd, unpackhi_epi16)  \
  OPERATION(punpcklbw, unpacklo_epi8)   \
  OPERATION(punpckldq, unpacklo_epi32)  \
  OPERATION(punpcklqdq, unpacklo_epi64) \
  OPERATION(punpcklwd, unpacklo_epi16)

/* TCG often writes a register in pieces of 8 bytes, and a wider load would have to wait for them.
 */
static __m128i load_lane(const __m128i* from) {
  const volatile long long* halves = (const volatile long long*)from;
  return _mm_set_epi64x(halves[1], halves[0]);
}

static __m256i load_halves(const __m128i* from) {
  return _mm256_set_m128i(load_lane(&from[1]), load_lane(&from[0]));
}

/* Registers in the CPU's state are aligned to 16 bytes only, hence __m256i_u. */
#define DEFINE_BINARY(name, intrinsic)                                                 \
  static void name##_xmm(void* env G_GNUC_UNUSED, __m128i* to, const __m128i* first,   \
                         const __m128i* second) {                                      \
    *to = _mm_##intrinsic(load_lane(first), load_lane(second));                        \
  }                                                                                    \
  static void name##_ymm(void* env G_GNUC_UNUSED, __m256i_u* to, const __m128i* first, \
                         const __m128i* second) {                                      \
    *to = _mm256_##intrinsic(load_halves(first), load_halves(second));                 \
  }
BINARY_OPERATIONS(DEFINE_BINARY)

/* The instructions that take an immediate become shuffles, whose pattern can be a variable. */

/* A pattern that moves each byte of a lane down by `distance`, which may be negative. */
static __m128i byte_shift(int distance) {
  const __m128i source = _mm_add_epi8(_mm_set_epi64x(0x0f0e0d0c0b0a0908, 0x0706050403020100),
                                      _mm_set1_epi8((char)distance));
  /* An index with its top bit set gives zero. */
  return _mm_or_si128(source, _mm_cmpgt_epi8(source, _mm_set1_epi8(15)));
}

#define DEFINE_BYTE_SHIFT(name, direction)                                              \
  static void name##_xmm(void* env G_GNUC_UNUSED, __m128i* to, const __m128i* from,     \
                         const int* count) {                                            \
    *to = _mm_shuffle_epi8(load_lane(from), byte_shift((direction) * MIN(*count, 16))); \
  }                                                                                     \
  static void name##_ymm(void* env G_GNUC_UNUSED, __m256i_u* to, const __m128i* from,   \
                         const int* count) {                                            \
    const __m128i pattern = byte_shift((direction) * MIN(*count, 16));                  \
    *to = _mm256_shuffle_epi8(load_halves(from), _mm256_broadcastsi128_si256(pattern)); \
  }
DEFINE_BYTE_SHIFT(psrldq, 1)
DEFINE_BYTE_SHIFT(pslldq, -1)

static void vpermdq_ymm(__m256i_u* to, const __m128i* first, const __m128i* second,
                        uint32_t order) {
  __m128i lanes[2];
  for (int lane = 0; lane < 2; ++lane, order >>= 4) {
    lanes[lane] =
        order & 8 ? _mm_setzero_si128() : load_lane(&(order & 2 ? second : first)[order & 1]);
  }
  *to = _mm256_set_m128i(lanes[1], lanes[0]);
}

/* Expands an immediate's four 2-bit indexes into the low bits of four 32-bit elements. */
static __m128i word_order(int order) {
  return _mm_srlv_epi32(_mm_set1_epi32(order), _mm_set_epi32(6, 4, 2, 0));
}

static void pshufd_xmm(__m128* to, const __m128i* from, int order) {
  *to = _mm_permutevar_ps(_mm_castsi128_ps(load_lane(from)), word_order(order));
}

static void pshufd_ymm(__m256_u* to, const __m128i* from, int order) {
  *to = _mm256_permutevar_ps(_mm256_castsi256_ps(load_halves(from)),
                             _mm256_broadcastsi128_si256(word_order(order)));
}

static __m128i align_lane(const __m128i* high, const __m128i* low, uint32_t count) {
  const int distance = (int)MIN(count, 32);
  return _mm_or_si128(_mm_shuffle_epi8(load_lane(low), byte_shift(distance)),
                      _mm_shuffle_epi8(load_lane(high), byte_shift(distance - 16)));
}

static void palignr_xmm(void* env G_GNUC_UNUSED, __m128i* to, const __m128i* high,
                        const __m128i* low, uint32_t count) {
  *to = align_lane(high, low, count);
}

static void palignr_ymm(void* env G_GNUC_UNUSED, __m256i_u* to, const __m128i* high,
                        const __m128i* low, uint32_t count) {
  *to = _mm256_set_m128i(align_lane(&high[1], &low[1], count), align_lane(high, low, count));
}

/* The C library's strspn, strcspn and strpbrk are loops around this. Each mode is a constant. */
#define SEARCH(mode)                                                                       \
  case mode:                                                                               \
    __asm__("vpcmpistri %[how], %[text], %[set]"                                           \
            : "=c"(index), "=@ccc"(carry), "=@ccz"(zero), "=@ccs"(sign), "=@cco"(overflow) \
            : [set] "x"(first), [text] "x"(second), [how] "i"(mode));                      \
    break;
#define SEARCH_4(mode) SEARCH(mode) SEARCH((mode) + 1) SEARCH((mode) + 2) SEARCH((mode) + 3)
#define SEARCH_16(mode) \
  SEARCH_4(mode) SEARCH_4((mode) + 4) SEARCH_4((mode) + 8) SEARCH_4((mode) + 12)
#define SEARCH_64(mode) \
  SEARCH_16(mode) SEARCH_16((mode) + 16) SEARCH_16((mode) + 32) SEARCH_16((mode) + 48)

static void pcmpistri_xmm(CPUX86State* env, const __m128i* set, const __m128i* text,
                          uint32_t mode) {
  const __m128i first = load_lane(set);
  const __m128i second = load_lane(text);
  uint32_t index = 0;
  bool carry = false;
  bool zero = false;
  bool sign = false;
  bool overflow = false;
  switch (mode % 128) {
    SEARCH_64(0)
    SEARCH_64(64)
    default:
      g_assert_not_reached();
  }
  env->regs[R_ECX] = index;
  env->cc_src = (target_ulong)(carry * CC_C | zero * CC_Z | sign * CC_S | overflow * CC_O);
  env->cc_op = CC_OP_EFLAGS;
}

#pragma GCC reset_options

#define REPLACE(helper)                      \
  extern TCGHelperInfo helper_info_##helper; \
  helper_info_##helper.func = (helper);
#define REPLACE_BOTH(name, intrinsic) REPLACE(name##_xmm) REPLACE(name##_ymm)

void bridge_use_host_vectors(void) {
  if (!__builtin_cpu_supports("avx2")) return;
  BINARY_OPERATIONS(REPLACE_BOTH)
  REPLACE_BOTH(psrldq, )
  REPLACE_BOTH(pslldq, )
  REPLACE_BOTH(pshufd, )
  REPLACE_BOTH(palignr, )
  REPLACE(vpermdq_ymm)
  REPLACE(pcmpistri_xmm)
}
