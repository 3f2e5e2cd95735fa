// One case for each instruction and library function that the tracer models. The input's first word
// chooses a case, which is given the next 64 bytes. It aborts if the case gives the same result
// as it does for a fixed secret, which it never does for zeros. With --list, it names the cases.
#define _GNU_SOURCE
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// clang-format off

// A jump makes QEMU forget which instruction set the flags, so that it calls its helpers.
#define FLAGS(code) code "; jmp 1f; 1: lahf; seto %al; movzwl %ax, %eax"

// An instruction on memory, with each width of rbx.
#define ON_MEMORY(code, operand) code " %" #operand ", (%rsi); mov (%rsi), %rdx"
#define WIDTHS(CASE, name, code) CASE(name##8, ON_MEMORY(code, bl)) CASE(name##16, ON_MEMORY(code, bx)) \
  CASE(name##32, ON_MEMORY(code, ebx)) CASE(name##64, ON_MEMORY(code, rbx))

// Each starts with rax, rbx, rcx and rdx from the input, and gives rax and rdx. (%rsi) is memory.
#define SCALAR(CASE) \
  CASE(add, "add %rbx, %rax") CASE(sub, "sub %ebx, %eax") CASE(neg, "neg %rax") \
  CASE(not, "not %ax") CASE(and, "and %rbx, %rax") CASE(or, "or %bl, %ah") \
  CASE(xor, "xor %rbx, %rax") CASE(andn, "andn %rbx, %rcx, %rax") \
  CASE(adc, "add %rbx, %rcx; adc %rbx, %rax") CASE(sbb, "cmp %rbx, %rcx; sbb %rbx, %rax") \
  CASE(adcx, FLAGS("add %rbx, %rcx; adcx %rbx, %rax; adox %rcx, %rdx")) \
  CASE(imul, "imul $1234567, %rbx, %rax") CASE(mul, "mov $987654321, %ebx; mul %rbx") \
  CASE(imul_wide, "mov $-987654321, %rbx; imul %rbx") \
  CASE(mulx, "mov $40503, %edx; mulx %ebx, %eax, %edx") \
  CASE(div8, "movzbl %al, %eax; or $1, %bl; div %bl") \
  CASE(div16, "and $63, %edx; mov $77, %ebx; div %bx") \
  CASE(div32, "xor %edx, %edx; mov $1009, %ebx; div %ebx") \
  CASE(div64, "xor %edx, %edx; mov $1009, %ebx; div %rbx") \
  CASE(idiv8, "cbtw; mov $-7, %bl; idiv %bl") CASE(idiv16, "cwtd; mov $-77, %bx; idiv %bx") \
  CASE(idiv32, "cltd; mov $-1009, %ebx; idiv %ebx") \
  CASE(idiv64, "cqto; mov $-1009, %rbx; idiv %rbx") \
  CASE(shl, "shl %cl, %rax") CASE(shr, "shr %cl, %eax") CASE(sar, "sar %cl, %ax") \
  CASE(shld, "shld $13, %rbx, %rax") CASE(shrd, "shrd %cl, %rbx, %rax") \
  CASE(rol, "rol %cl, %rax") CASE(ror, "ror %cl, %eax") CASE(rol8, "rol $3, %al") \
  CASE(rcl, "cmp %rbx, %rdx; rcl $5, %rax") CASE(rcr, "cmp %rbx, %rdx; or $1, %cl; rcr %cl, %eax") \
  CASE(bswap, "bswap %rax; bswap %edx") CASE(movbe, "movbe %ebx, (%rsi); movbe (%rsi), %rax") \
  CASE(movsx, "movsbq %bl, %rax; movswl (%rsi), %edx") \
  CASE(cmov, "cmp %rbx, %rcx; cmovl %rbx, %rax; cmovae %ecx, %edx") \
  CASE(setcc, "cmp %ebx, %ecx; setg %al; setbe %dl") CASE(bts, "bts %rcx, %rax") \
  CASE(bsf, "bsf %rbx, %rax") CASE(bsr, "bsr %ebx, %eax") CASE(lzcnt, "lzcnt %rbx, %rax") \
  CASE(tzcnt, "tzcnt %ebx, %eax") CASE(popcnt, "popcnt %rbx, %rax") \
  CASE(bextr, "bextr %rcx, %rbx, %rax") CASE(bzhi, "bzhi %rcx, %rbx, %rax") \
  CASE(pdep, "mov $0xf0f33c01, %ecx; pdep %rcx, %rbx, %rax") \
  CASE(pext, "mov $0xf0f33c01, %ecx; pext %rcx, %rbx, %rax") \
  CASE(crc32, "mov $-1, %eax; crc32w %bx, %eax") \
  CASE(flags_add, FLAGS("add %ebx, %edx")) CASE(flags_sub, FLAGS("sub %bl, %dl")) \
  CASE(flags_adc, FLAGS("add %rax, %rcx; adc %rbx, %rdx")) \
  CASE(flags_sbb, FLAGS("cmp %eax, %ecx; sbb %bx, %dx")) CASE(flags_logic, FLAGS("xor %ebx, %edx")) \
  CASE(flags_inc, FLAGS("cmp %eax, %ecx; inc %dl")) CASE(flags_dec, FLAGS("cmp %eax, %ecx; dec %edx")) \
  CASE(flags_shl, FLAGS("shl $3, %edx")) CASE(flags_sar, FLAGS("sar $1, %rdx")) \
  CASE(flags_mul, FLAGS("imul $77777, %edx")) CASE(flags_blsr, FLAGS("blsr %rbx, %rdx")) \
  CASE(flags_blsi, FLAGS("blsi %ebx, %edx")) CASE(flags_popcnt, FLAGS("popcnt %ebx, %edx")) \
  CASE(flags_carry, "sub %rbx, %rcx; jmp 1f; 1: adc $0, %rax") \
  CASE(flags_zero, "sub %rbx, %rcx; jmp 1f; 1: setz %al") \
  CASE(xchg, "xchg %rax, (%rsi); mov (%rsi), %rdx") \
  CASE(lock_xadd, "lock xadd %eax, (%rsi); mov (%rsi), %rdx") \
  CASE(lock_add, "lock add %bx, (%rsi); mov (%rsi), %rdx") \
  CASE(lock_and, "lock and %rbx, (%rsi); mov (%rsi), %rdx") \
  CASE(lock_or, "lock or %bl, (%rsi); mov (%rsi), %rdx") \
  CASE(lock_xor, "lock xor %ebx, (%rsi); mov (%rsi), %rdx") \
  CASE(lock_cmpxchg, "mov (%rsi), %al; lock cmpxchg %bl, (%rsi); mov (%rsi), %rdx") \
  CASE(lock_cmpxchg16b, "mov (%rsi), %rax; mov 8(%rsi), %rdx; lock cmpxchg16b (%rsi); mov (%rsi), %rdx") \
  WIDTHS(CASE, lock_add_at, "lock add") WIDTHS(CASE, lock_and_at, "lock and") \
  WIDTHS(CASE, lock_or_at, "lock or") WIDTHS(CASE, lock_xor_at, "lock xor") \
  WIDTHS(CASE, lock_xadd_at, "lock xadd") WIDTHS(CASE, xchg_at, "xchg") \
  WIDTHS(CASE, lock_cmpxchg_at, "mov (%rsi), %rax; lock cmpxchg") \
  CASE(crc32b, "mov $-1, %eax; crc32b %bl, %eax") \
  CASE(rep_movs, "lea 8(%rsi), %rdi; mov $5, %ecx; rep movsb; mov 3(%rsi), %rdx")

// Each starts with ymm0 and ymm1 from the input and a constant in ymm2, and gives ymm0.
#define BOTH(CASE, name) CASE(name, #name " %xmm1, %xmm0") CASE(v##name, "v" #name " %ymm1, %ymm0, %ymm0")
#define BY_CONSTANT(CASE, name) CASE(name, #name " %xmm2, %xmm0") CASE(v##name, "v" #name " %ymm2, %ymm0, %ymm0")
#define UNARY(CASE, name) CASE(name, #name " %xmm1, %xmm0") CASE(v##name, "v" #name " %ymm1, %ymm0")
#define WIDENING(CASE, name) CASE(name, #name " %xmm1, %xmm0") CASE(v##name, "v" #name " %xmm1, %ymm0")
#define SHUFFLE(CASE, name) CASE(name, #name " $0x9c, %xmm1, %xmm0") CASE(v##name, "v" #name " $0x9c, %ymm1, %ymm0")
#define MIX(CASE, name) CASE(name, #name " $5, %xmm1, %xmm0") CASE(v##name, "v" #name " $0x16, %ymm1, %ymm0, %ymm0")
#define SHIFT(CASE, name) CASE(name, #name " $3, %xmm0") \
  CASE(v##name, "vpsrlq $61, %xmm1, %xmm1; v" #name " %xmm1, %ymm0, %ymm0")
#define BY_LANE(CASE, name) CASE(name, "vpsrlq $60, %ymm1, %ymm1; " #name " %ymm1, %ymm0, %ymm0")
#define SIGNS(CASE, name) CASE(name, #name " %ymm1, %eax; vmovd %eax, %xmm0")
#define VECTOR(C) \
  BOTH(C, paddb) BOTH(C, paddw) BOTH(C, psubd) BOTH(C, psubq) BOTH(C, paddsb) BOTH(C, paddusw) \
  BOTH(C, psubsw) BOTH(C, psubusb) BOTH(C, pand) BOTH(C, pandn) BOTH(C, por) BOTH(C, pxor) \
  BOTH(C, pminub) BOTH(C, pminsw) BOTH(C, pmaxud) BOTH(C, pmaxsb) BOTH(C, pavgb) BOTH(C, pavgw) \
  BOTH(C, pcmpeqb) BOTH(C, pcmpeqd) BOTH(C, pcmpgtw) BOTH(C, pcmpgtq) BOTH(C, psadbw) \
  BOTH(C, psignb) BOTH(C, psignw) BOTH(C, psignd) BOTH(C, phaddw) BOTH(C, phaddd) BOTH(C, phsubw) \
  BOTH(C, phsubd) BOTH(C, phaddsw) BOTH(C, phsubsw) BOTH(C, packsswb) BOTH(C, packssdw) \
  BOTH(C, packuswb) BOTH(C, packusdw) BOTH(C, punpcklbw) BOTH(C, punpckhbw) BOTH(C, punpcklwd) \
  BOTH(C, punpckhwd) BOTH(C, punpckldq) BOTH(C, punpckhdq) BOTH(C, punpcklqdq) BOTH(C, punpckhqdq) \
  BOTH(C, pshufb) BY_CONSTANT(C, pmullw) BY_CONSTANT(C, pmulld) BY_CONSTANT(C, pmulhw) \
  BY_CONSTANT(C, pmulhuw) BY_CONSTANT(C, pmulhrsw) BY_CONSTANT(C, pmuldq) BY_CONSTANT(C, pmuludq) \
  BY_CONSTANT(C, pmaddwd) BY_CONSTANT(C, pmaddubsw) UNARY(C, pabsb) UNARY(C, pabsd) \
  UNARY(C, movsldup) UNARY(C, movshdup) UNARY(C, movddup) WIDENING(C, pmovsxbw) \
  WIDENING(C, pmovsxwq) WIDENING(C, pmovzxbd) WIDENING(C, pmovzxdq) SHUFFLE(C, pshufd) \
  SHUFFLE(C, pshuflw) SHUFFLE(C, pshufhw) MIX(C, palignr) MIX(C, pblendw) MIX(C, blendps) \
  MIX(C, blendpd) MIX(C, shufps) MIX(C, shufpd) SHIFT(C, psllw) SHIFT(C, psrld) SHIFT(C, psrad) \
  SHIFT(C, psrlq) BY_LANE(C, vpsllvd) BY_LANE(C, vpsravd) BY_LANE(C, vpsrlvq) \
  BOTH(C, paddd) BOTH(C, paddq) BOTH(C, psubb) BOTH(C, psubw) BOTH(C, paddsw) BOTH(C, paddusb) \
  BOTH(C, psubsb) BOTH(C, psubusw) BOTH(C, pminuw) BOTH(C, pminud) BOTH(C, pminsb) BOTH(C, pminsd) \
  BOTH(C, pmaxub) BOTH(C, pmaxuw) BOTH(C, pmaxsw) BOTH(C, pmaxsd) BOTH(C, pcmpgtb) BOTH(C, pcmpgtd) \
  BOTH(C, pcmpeqw) BOTH(C, pcmpeqq) UNARY(C, pabsw) WIDENING(C, pmovsxbd) WIDENING(C, pmovsxbq) \
  WIDENING(C, pmovsxwd) WIDENING(C, pmovsxdq) WIDENING(C, pmovzxbw) WIDENING(C, pmovzxbq) \
  WIDENING(C, pmovzxwd) WIDENING(C, pmovzxwq) SHIFT(C, pslld) SHIFT(C, psllq) SHIFT(C, psrlw) \
  SHIFT(C, psraw) BY_LANE(C, vpsllvq) BY_LANE(C, vpsrlvd) \
  C(vpshufb_by_constant, "vpshufb %ymm2, %ymm1, %ymm0") C(vpermd_by_constant, "vpermd %ymm1, %ymm2, %ymm0") \
  C(vpblendvb_by_constant, "vpblendvb %ymm2, %ymm1, %ymm0, %ymm0") \
  SIGNS(C, vpmovmskb) SIGNS(C, vmovmskps) SIGNS(C, vmovmskpd) \
  C(vpsrad_by_immediate, "vpsrad $7, %ymm1, %ymm0") C(pslldq, "pslldq $5, %xmm0") \
  C(vpsrldq, "vpsrldq $3, %ymm1, %ymm0") C(vpblendvb, "vpblendvb %ymm1, %ymm2, %ymm0, %ymm0") \
  C(vblendvps, "vblendvps %ymm1, %ymm2, %ymm0, %ymm0") C(vblendvpd, "vblendvpd %ymm1, %ymm2, %ymm0, %ymm0") \
  C(vpermd, "vpermd %ymm0, %ymm1, %ymm0") C(vpermq, "vpermq $0x9c, %ymm1, %ymm0") \
  C(vpermilps, "vpermilps $0x9c, %ymm1, %ymm0") C(vpermilpd, "vpermilpd $6, %ymm1, %ymm0") \
  C(vperm2i128, "vperm2i128 $0x21, %ymm1, %ymm0, %ymm0") C(vpbroadcastb, "vpbroadcastb %xmm1, %ymm0") \
  C(pinsrw, "pextrw $3, %xmm1, %eax; pinsrw $6, %eax, %xmm0") \
  C(vptest, "vptest %ymm1, %ymm0; setz %al; setc %ah; movzwl %ax, %eax; vmovd %eax, %xmm0") \
  C(mmx, "movdq2q %xmm1, %mm1; movdq2q %xmm0, %mm0; packuswb %mm1, %mm0; pshufw $0x9c, %mm0, %mm0; movq2dq %mm0, %xmm0; emms")

// Each is an expression in the text `s`, which has 64 bytes and a terminator. `out` is the result.
#define LIBRARY(CASE) \
  CASE(strcmp, strcmp(s, SECRET_TEXT) == 0) CASE(strcmp_order, strcmp(s, "Braid") > 0) \
  CASE(strcmp_both, strcmp(s, s + 32) < 0) CASE(strncmp, strncmp(s, "Kern@l", 4) == 0) \
  CASE(memcmp, memcmp(s + 1, secret + 1, 37) == 0) CASE(memcmp_order, memcmp(s, "K@", 2) > 0) \
  CASE(bcmp, bcmp(s, secret, 11) == 0) CASE(strlen, strlen(s)) CASE(strnlen, strnlen(s, 7)) CASE(memchr, memchr(s, 'n', 20) == s + 3) \
  CASE(memchr_alphabet, (uintptr_t)memchr("ABCDEFGHIJKLM", s[0], 13)) \
  CASE(strchr, strchr(s, 'l') == s + 5) CASE(strchrnul, strchrnul(s, '5') - s) \
  CASE(strstr, strstr(s, "el 5") == s + 4) CASE(memcpy, !memcpy(out + 9, s + 3, 21)) \
  CASE(memmove, (memcpy(out + 8, s, 20), !memmove(out + 11, out + 8, 20))) \
  CASE(mempcpy, !mempcpy(out + 8, s, 5)) CASE(memset, !memset(out + 8, s[1], 19)) \
  CASE(strcpy, (s[3] = 0, s[0] |= 1, s[1] |= 1, s[2] |= 1, !strcpy(out + 8, s))) \
  CASE(stpcpy, (s[2] = 0, s[0] |= 1, s[1] |= 1, !stpcpy(out + 8, s))) \
  CASE(strncpy, (s[0] |= 1, s[1] |= 1, !strncpy(out + 8, s, 2))) \
  CASE(memcpy_chk, !__memcpy_chk(out + 8, s, 9, 24)) \
  CASE(realloc, *(uint64_t*)realloc(memcpy(malloc(24), s, 24), 1 << 20)) \
  CASE(snprintf, snprintf(out + 8, 24, "%c-%c", s[0], s[5])) \
  CASE(fputc, (fputc(s[0], stdout), printf("%d\n", s[1]), s[0] + s[1])) \
  CASE(isdigit, !!isdigit(s[7]) + toupper(s[1]))

#define SECRET_TEXT "Kernel 5\xf3\x91\xc7\x02\x80\xfe\x11\x9d\x0c\x25\xb4\x6a"
static const char secret[65] = SECRET_TEXT "\0\x5b\xe8\x13\x77\xaf\x01\xd2\x46\x8e\x3c\xf9"
  "\xa7\x65\x09\xee\x52\x81\x20\xcb\xf3\x91\xc7\x02\x17\x7c\xd9\x38"
  "\x6f\x04\xb1\x9a\x2d\xe0\x43\x58\x85\xfa\x1e\x33\xcc\x70\x0b\xbd";
static const char constant[32] = "\x35\x07\x9b\x01\x03\xf2\x11\x00\x7f\x40\x05\x00\xc1\xff\x09\x02"
                                 "\x03\x10\x00\x81\x21\x00\x0d\x00\xfb\xff\x55\x01\x07\x00\x13\x80";

// In a string of their own, because of the percent signs. rdi is the input, and rsi the result.
#define FUNCTION(name, code) void case_##name(char* s, char* out, const char* constant); \
  __asm__(".text; case_" #name ": " code "; ret");
#define SCALAR_CASE(name, code) FUNCTION(name, \
  "push %rbx; push %rsi; lea 32(%rdi), %rsi; mov (%rdi), %rax; mov 8(%rdi), %rbx; " \
  "mov 16(%rdi), %rcx; mov 24(%rdi), %rdx; " code "; pop %rsi; mov %rax, (%rsi); " \
  "mov %rdx, 8(%rsi); pop %rbx")
#define VECTOR_CASE(name, code) FUNCTION(name, \
  "vmovdqu (%rdi), %ymm0; vmovdqu 32(%rdi), %ymm1; vmovdqu (%rdx), %ymm2; " code "; " \
  "vmovdqu %ymm0, (%rsi); vzeroupper")
#define LIBRARY_CASE(name, expression) \
  static void case_##name(char* s, char* out, const char* unused) { *(uint64_t*)out = (expression); }

// Through pointers, or the compiler would do these itself.
#define REAL(name) static __typeof__(name)* volatile real_##name = name;
void* __memcpy_chk(void*, const void*, size_t, size_t);
REAL(bcmp) REAL(strcmp) REAL(strncmp) REAL(memcmp) REAL(memcpy) REAL(memmove) REAL(mempcpy) REAL(memset)
REAL(strcpy) REAL(stpcpy) REAL(strncpy) REAL(__memcpy_chk) REAL(malloc)
#define bcmp(...) real_bcmp(__VA_ARGS__)
#define strcmp(...) real_strcmp(__VA_ARGS__)
#define strncmp(...) real_strncmp(__VA_ARGS__)
#define memcmp(...) real_memcmp(__VA_ARGS__)
#define memcpy(...) real_memcpy(__VA_ARGS__)
#define memmove(...) real_memmove(__VA_ARGS__)
#define mempcpy(...) real_mempcpy(__VA_ARGS__)
#define memset(...) real_memset(__VA_ARGS__)
#define strcpy(...) real_strcpy(__VA_ARGS__)
#define stpcpy(...) real_stpcpy(__VA_ARGS__)
#define strncpy(...) real_strncpy(__VA_ARGS__)
#define __memcpy_chk(...) real___memcpy_chk(__VA_ARGS__)
#define malloc(...) real_malloc(__VA_ARGS__)

SCALAR(SCALAR_CASE) VECTOR(VECTOR_CASE) LIBRARY(LIBRARY_CASE)

#define ROW(name, code) {#name, case_##name},
static const struct {
  const char* name;
  void (*run)(char* s, char* out, const char* constant);
} cases[] = {SCALAR(ROW) VECTOR(ROW) LIBRARY(ROW)};

// clang-format on

int main(int argc, char** argv) {
  if (argc > 1) {
    for (size_t index = 0; index < sizeof cases / sizeof *cases; ++index) puts(cases[index].name);
    return 0;
  }
  _Alignas(32) char input[96] = {0}, copy[96];
  uint64_t got[4] = {0}, wanted[4] = {0};
  uint16_t chosen = 0;
  if (read(0, &chosen, 2) != 2 || read(0, input, 64) != 64) return 1;
  if (chosen >= sizeof cases / sizeof *cases) return 1;
  cases[chosen].run(memcpy(copy, secret, 65), (char*)wanted, constant);
  cases[chosen].run(input, (char*)got, constant);
  uint64_t difference = 0;
  for (int word = 0; word < 4; ++word) {
    difference |= got[word] ^ wanted[word];
    __asm__("" : "+r"(difference));  // One branch, and no vector code of the compiler's.
  }
  if (difference == 0) abort();
  return 0;
}
