// As programs/instructions.c, for the helpers of other CPUs and their calling conventions.
#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// clang-format off

// A scalar case has the words %0, %1 and %2 from the input, and gives the first two. A vector case
// does the same with the first three vector registers.
#if defined(__aarch64__)

#define SCALAR(CASE) \
  CASE(udiv, "and %1, %1, 0xff; udiv %0, %0, %1") CASE(sdiv, "sxtb %w1, %w1; sdiv %w0, %w0, %w1") \
  CASE(rbit, "rbit %0, %1") CASE(rbit32, "rbit %w0, %w1") CASE(cls, "cls %0, %0") \
  CASE(crc32, "crc32h %w0, %w0, %w1") CASE(crc32c, "crc32cb %w0, %w0, %w1") \
  CASE(adcs, "adds %0, %0, %1; adcs %1, %1, %2") CASE(csel, "cmp %0, %1; csel %0, %1, %2, gt") \
  CASE(tagged, "str %1, [%3]; orr %2, %3, 1 << 60; ldr %0, [%2]") \
  CASE(ldadd, "str %1, [%3]; ldadd %0, %1, [%3]; ldr %0, [%3]")
#define LOAD "ld1 {v0.16b-v2.16b}, [%0];"
#define STORE ";st1 {v0.16b, v1.16b}, [%1]"
#define VECTORS "v0", "v1", "v2"
#define ON_BYTES(CASE, name) CASE(name, #name " v0.16b, v1.16b, v2.16b")
#define VECTOR(CASE) \
  ON_BYTES(CASE, addp) ON_BYTES(CASE, umaxp) ON_BYTES(CASE, uminp) ON_BYTES(CASE, smaxp) \
  ON_BYTES(CASE, uqadd) ON_BYTES(CASE, sqadd) ON_BYTES(CASE, uqsub) ON_BYTES(CASE, sqsub) \
  ON_BYTES(CASE, uabd) ON_BYTES(CASE, sabd) ON_BYTES(CASE, ushl) ON_BYTES(CASE, sshl) \
  ON_BYTES(CASE, cmhs) ON_BYTES(CASE, cmtst) ON_BYTES(CASE, mla) ON_BYTES(CASE, zip1) \
  CASE(sminp, "sminp v0.4h, v1.4h, v2.4h") CASE(cmlt, "cmlt v0.16b, v1.16b, 0") \
  CASE(cmge, "cmge v0.8h, v1.8h, 0") CASE(cnt, "cnt v0.8b, v1.8b") \
  CASE(rbit8, "rbit v0.16b, v1.16b") CASE(addv, "addv b0, v1.16b") \
  CASE(xtn, "xtn v0.8b, v1.8h") CASE(shrn, "shrn v0.8b, v1.8h, 4") \
  CASE(shll, "shll v0.8h, v1.8b, 8") CASE(saddlp, "saddlp v0.8h, v1.16b") \
  CASE(sqxtn, "sqxtn v0.8b, v1.8h") CASE(uqxtn, "uqxtn v0.4h, v1.4s") \
  CASE(sqxtun, "sqxtun v0.2s, v1.2d") CASE(sqrshrn, "sqrshrn v0.8b, v1.8h, 5") \
  CASE(tbl, "tbl v0.8b, {v1.16b}, v2.8b") CASE(tbx, "tbx v0.16b, {v0.16b, v1.16b}, v2.16b")

#elif defined(__arm__)

#define SCALAR(CASE) \
  CASE(udiv, "uxtb %1, %1; udiv %0, %0, %1") CASE(sdiv, "sxtb %1, %1; sdiv %0, %0, %1") \
  CASE(rbit, "rbit %0, %1") CASE(usat, "usat %0, #30, %1") CASE(ssat, "ssat %0, #31, %1") \
  SHIFT(CASE, lsls) SHIFT(CASE, lsrs) SHIFT(CASE, asrs) SHIFT(CASE, rors) \
  CASE(crc32, "crc32h %0, %0, %1") CASE(crc32c, "crc32cb %0, %0, %1") \
  SELECT(CASE, uadd8) SELECT(CASE, usub8) SELECT(CASE, uadd16) SELECT(CASE, usub16) \
  CASE(uqadd8, "uqadd8 %0, %0, %1") CASE(uqsub16, "uqsub16 %0, %0, %1") \
  CASE(uxtb16, "uxtb16 %0, %1") CASE(sxtb16, "sxtb16 %0, %1") \
  CASE(strex, "str %1, [%3]; ldrex %1, [%3]; strex %2, %0, [%3]; ldr %0, [%3]")
#define SHIFT(CASE, name) CASE(name, "and %1, #63; cmp %2, %0; " #name " %0, %1; adc %1, #0")
#define SELECT(CASE, name) CASE(name, #name " %0, %0, %1; sel %1, %1, %2")
#define LOAD "vldm %0, {d0-d5};"
#define STORE ";vstm %1, {d0-d3}"
#define VECTORS "q0", "q1", "q2"
#define VECTOR(CASE) \
  CASE(vzip, "vzip.8 q0, q1") CASE(vuzp, "vuzp.16 d0, d2") CASE(vpadd, "vpadd.i8 d0, d2, d4") \
  CASE(vmax, "vmax.u8 d0, d2, d4") CASE(vmovl, "vmovl.s8 q0, d2") CASE(vmovn, "vmovn.i32 d0, q1") \
  CASE(vaddhn, "vaddhn.i16 d0, q1, q2") CASE(vmull, "vmov.i8 d4, #3; vmull.u8 q0, d2, d4") \
  CASE(vtst, "vtst.16 q0, q1, q2") CASE(vclt, "vclt.s8 d0, d2, #0") \
  CASE(vqmovn, "vqmovn.s16 d0, q1") CASE(vqmovun, "vqmovun.s16 d0, q1") \
  CASE(vrshrn, "vrshrn.i32 d0, q1, #11") CASE(vqrshrn, "vqrshrn.s16 d0, q1, #5") \
  CASE(vtbl, "vtbl.8 d0, {d2, d3}, d4") CASE(vtbx, "vtbx.8 d0, {d2}, d4")

#elif defined(__mips__)

#define SCALAR(CASE) \
  CASE(divu, "andi %1, 0xff; ori %1, 1; divu $0, %0, %1; mflo %0; mfhi %1") \
  CASE(div, "seb %1, %1; ori %1, 1; div $0, %0, %1; mflo %0; mfhi %1") \
  CASE(mult, "li %2, -77; mult %0, %2; mflo %0; mfhi %1") \
  CASE(maddu, "mtlo %1; mthi $0; li %2, 77; maddu %0, %2; mflo %0; mfhi %1") \
  CASE(clz, "clz %0, %1") CASE(wsbh, "wsbh %0, %1; rotr %1, %2, 16") \
  CASE(ins, "ins %0, %1, 5, 9; ext %1, %2, 3, 20") CASE(movn, "slt %2, %2, %1; movn %0, %1, %2") \
  CASE(halves, "sh %0, 18(%3); lh %0, 17(%3); lw %1, 21(%3)") \
  CASE(sc, "sw %1, 0(%3); ll %1, 0(%3); sc %0, 0(%3); lw %0, 0(%3)") \
  PARTS(CASE, 0) PARTS(CASE, 1) PARTS(CASE, 2) PARTS(CASE, 3)
#define PARTS(CASE, at) \
  CASE(load##at, "lwl %0, 16+" #at "(%3); lwr %1, 24+" #at "(%3)") \
  CASE(store##at, "swl %0, 16+" #at "(%3); swr %1, 24+" #at "(%3); lw %0, 16(%3); lw %1, 24(%3)")
#define VECTOR(CASE)

#else

#define FLAGS(code) code "; jmp 1f; 1: seto %b0; setc %h0; setle %b1"
#define SCALAR(CASE) \
  CASE(div, "movzbl %b2, %2; inc %2; xor %1, %1; div %2") \
  CASE(idiv, "movzbl %b2, %2; inc %2; cltd; idiv %2") \
  CASE(add, FLAGS("add %2, %0")) CASE(sbb, FLAGS("cmp %1, %2; sbb %2, %0")) \
  CASE(imul, FLAGS("imul $77, %2, %0")) CASE(stc, FLAGS("cmp %2, %0; cmc")) \
  CASE(pext, "mov $0xf0f0f0, %2; pext %2, %1, %0") CASE(crc32, "crc32b %b2, %0")
#define LOAD "movups (%0), %%xmm0; movups 16(%0), %%xmm1; movups 32(%0), %%xmm2;"
#define STORE ";movups %%xmm0, (%1); movups %%xmm1, 16(%1)"
#define VECTORS "xmm0", "xmm1", "xmm2"
#define VECTOR(CASE) \
  CASE(pshufb, "pshufb %%xmm2, %%xmm0") CASE(pmaxub, "pmaxub %%xmm2, %%xmm0") \
  CASE(psadbw, "psadbw %%xmm2, %%xmm0")

#endif

#define LIBRARY(CASE) \
  CASE(strcmp, strcmp(s, secret) == 0) CASE(memcmp, memcmp(s, secret, 20) == 0) \
  CASE(strlen, (s[9] = 0, strlen(s))) CASE(memchr, memchr(s, secret[3], 8) == s + 3) \
  CASE(memcpy, *(long*)memcpy(malloc(64), s, 64))

#ifdef __i386__
#define WORDS "+a"(out[0]), "+d"(out[1]), "+c"(out[2])
#else
#define WORDS "+&r"(out[0]), "+&r"(out[1]), "+&r"(out[2])
#endif

#define SCALAR_CASE(name, code) \
  static void case_##name(char* s, long* out) { \
    for (int word = 0; word < 3; ++word) out[word] = ((long*)s)[word]; \
    __asm__ volatile(code : WORDS : "r"(s) : "cc", "memory"); \
    out[2] = 0; \
  }
#define VECTOR_CASE(name, code) \
  static void case_##name(char* s, long* out) { \
    __asm__ volatile(LOAD code STORE : : "r"(s), "r"(out) : VECTORS, "memory"); \
  }
#define LIBRARY_CASE(name, expression) \
  static void case_##name(char* s, long* out) { out[0] = (expression); }

// Its last 16 bytes serve as indexes and counts.
static const char secret[65] = "q\x9e" "3K\x07w\xd1" "8zR\xf4m2L\x85" "aY\xb7" "5t\x11Nc\xe8" "9G\xc3ux\x80Hd"
                               "\x03\xfe\x01\x07\x14\x02\xfd\x05\x09\x01\x1b\x04\xff\x06\x02\x0c";

SCALAR(SCALAR_CASE) VECTOR(VECTOR_CASE) LIBRARY(LIBRARY_CASE)

#define ROW(name, code) {#name, case_##name},
static const struct {
  const char* name;
  void (*run)(char* s, long* out);
} cases[] = {SCALAR(ROW) VECTOR(ROW) LIBRARY(ROW)};

// clang-format on

int main(int argc, char** argv) {
  enum { count = sizeof cases / sizeof *cases, words = 32 / sizeof(long) };
  _Alignas(16) char input[80] = {0}, copy[80];
  long got[words] = {0}, wanted[words] = {0};
  uint16_t chosen = 0;
  const bool is_whole = read(0, &chosen, 2) == 2 && read(0, input, 64) == 64;
  chosen = le16toh(chosen);
  if (!is_whole || chosen >= count) {
    for (size_t index = 0; index < count; ++index) puts(cases[index].name);
    return 0;
  }
  cases[chosen].run(memcpy(copy, secret, sizeof secret), wanted);
  cases[chosen].run(input, got);
  long difference = 0;
  for (int word = 0; word < words; ++word) {
    difference |= got[word] ^ wanted[word];
    __asm__("" : "+r"(difference));  // One branch, and no vector code of the compiler's.
  }
  if (difference == 0) abort();
  return 0;
}
