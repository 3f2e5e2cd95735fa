/* Prints a hash of what each vector instruction that the emulator hands to the host makes of many
 * operands, with the destination apart from the sources and the same as each. It does likewise
 * for vector loads and for the string instructions that the emulator does in bulk. */
#include <immintrin.h>
#include <setjmp.h>
#include <ucontext.h>

#include "script.h"

static __v4du hash, noise = {1, 2, 3, 4};

__attribute__((target("avx2"))) static __m256i operand(void) {
  noise = noise * 6364136223846793005 + 1442695040888963407;
  return (__m256i)(noise ^ noise >> 29);
}

#define FORM(text)                                                           \
  {                                                                          \
    __m256i first = operand(), second = operand(), third = operand();        \
    __asm__(text : "+x"(first), "+x"(second), "+x"(third));                  \
    hash = (hash ^ (__v4du)first) * 31 + (__v4du)second * 7 + (__v4du)third; \
  }
#define BINARY(name)      \
  FORM(#name " %x1, %x0") \
  FORM("v" #name " %x2, %x1, %x0") FORM("v" #name " %2, %1, %0") FORM("v" #name " %0, %1, %0")
#define SHIFT(name, count) FORM(#name " $" #count ", %x0") FORM("v" #name " $" #count ", %1, %0")
#define SHIFTS(name) \
  SHIFT(name, 0) SHIFT(name, 1) SHIFT(name, 9) SHIFT(name, 15) SHIFT(name, 16) SHIFT(name, 200)
#define ALIGN(count) FORM("palignr $" #count ", %x1, %x0") FORM("vpalignr $" #count ", %2, %0, %0")
#define SHUFFLE(order) FORM("pshufd $" #order ", %x1, %x0") FORM("vpshufd $" #order ", %0, %0")
#define PERMUTE(order) \
  FORM("vperm2i128 $" #order ", %2, %1, %0") FORM("vperm2i128 $" #order ", %0, %0, %0")

#define LOAD(text)                                                                   \
  {                                                                                  \
    __m256i vector = operand();                                                      \
    __asm__(text : "+x"(vector) : "r"(memory), "r"(memory + round % 64) : "memory"); \
    hash = hash * 31 + (__v4du)vector;                                               \
  }
/* The mask leaves few different letters, and some zeros. */
#define SEARCH(mode)                                                      \
  {                                                                       \
    const __m256i set = operand() & few, text = operand() & few;          \
    unsigned index;                                                       \
    char c, z, s, o;                                                      \
    __asm__("pcmpistri $" #mode ", %x6, %x5"                              \
            : "=c"(index), "=@ccc"(c), "=@ccz"(z), "=@ccs"(s), "=@cco"(o) \
            : "x"(set), "x"(text));                                       \
    hash = hash * 31 + (index << 4 | c << 3 | z << 2 | s << 1 | o);       \
  }

enum { memory_pages = 160, memory_size = memory_pages * 4096 };
static char* memory; /* An inaccessible page follows it. */
static sigjmp_buf after_fault;

static void mix_in(unsigned long long number) { hash[0] = hash[0] * 31 + number; }

static void note_fault(int signal, siginfo_t* info, void* context) {
  const greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  mix_in((char*)info->si_addr - memory);
#ifdef __x86_64__
  mix_in(registers[REG_RCX]);
#else
  mix_in(registers[REG_ECX]);
#endif
  siglongjmp(after_fault, 1);
}

#define STRING(text)                                                                   \
  if (sigsetjmp(after_fault, 1) == 0) {                                                \
    char *to = memory + start + distance, *from = memory + start;                      \
    size_t left = count;                                                               \
    __asm__ volatile(text : "+D"(to), "+S"(from), "+c"(left) : "a"(value) : "memory"); \
    mix_in((to - memory) * 7 + (from - memory) * 3 + left);                            \
  }                                                                                    \
  for (size_t at = 0; at < memory_size; at += 61) mix_in(memory[at]++);

static void try_strings(size_t start, long distance, size_t count, unsigned long value) {
  /* clang-format off */
  STRING("rep movsb") STRING("rep movsl") STRING("rep stosb") STRING("rep stosl")
#ifdef __x86_64__
  STRING("rep movsq") STRING("rep stosq")
#endif
  if (count < 1000) { STRING("std; rep movsb; cld") STRING("std; rep stosl; cld") }
  /* clang-format on */
}

__attribute__((target("avx2"))) int main(int argc, char** argv) {
  memory = map_pages(memory_pages + 1, PROT_READ | PROT_WRITE);
  mprotect(memory + memory_size, 4096, PROT_NONE);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = note_fault, .sa_flags = SA_SIGINFO}, NULL);
  for (size_t at = 0; at < memory_size; at += 32) *(__m256i*)(memory + at) = operand();
  read_wish(argv[1]);
  const __m256i few = _mm256_set1_epi8(0x87);
  for (int round = 0; round < 200; ++round) {
    /* clang-format off */
    BINARY(packssdw) BINARY(packsswb) BINARY(packusdw) BINARY(packuswb) BINARY(pavgb) BINARY(pavgw)
    BINARY(phaddd) BINARY(phaddw) BINARY(pmaddubsw) BINARY(pmaddwd) BINARY(pmuldq) BINARY(pmulhrsw)
    BINARY(pmulhuw) BINARY(pmulhw) BINARY(pmuludq) BINARY(psadbw) BINARY(pshufb) BINARY(psignb)
    BINARY(psignd) BINARY(psignw) BINARY(punpckhbw) BINARY(punpckhdq) BINARY(punpckhqdq)
    BINARY(punpckhwd) BINARY(punpcklbw) BINARY(punpckldq) BINARY(punpcklqdq) BINARY(punpcklwd)
    SHIFTS(psrldq) SHIFTS(pslldq) PERMUTE(0x20) PERMUTE(0x31) PERMUTE(0x01) PERMUTE(0x83) PERMUTE(0x28)
    ALIGN(0) ALIGN(5) ALIGN(16) ALIGN(17) ALIGN(31) ALIGN(32) ALIGN(200) SHUFFLE(0x1b) SHUFFLE(0xd2)
    SEARCH(0x02) SEARCH(0x12) SEARCH(0x3a) SEARCH(0x44) SEARCH(0x0c) SEARCH(0x1a) SEARCH(0x75)
    LOAD("vmovdqa (%1), %0") LOAD("vmovdqu (%2), %0") LOAD("movdqu (%2), %x0") LOAD("paddb (%1), %x0")
    LOAD("vpsubb (%2), %0, %0") LOAD("vpsubb (%2), %x0, %x0") LOAD("vinserti128 $1, (%2), %0, %0")
    LOAD("vpxor %x0, %x0, %x0") LOAD("pxor %x0, %x0")
    /* clang-format on */
  }
  static const size_t counts[] = {0, 1, 49, 500, 65537, 65538, 70000};
  static const long distances[] = {-4000, -3, 0, 1, 8, 4001};
  for (size_t index = 0; index < 7 * 6; ++index) {
    try_strings(8192, distances[index % 6], counts[index / 6],
                index % 4 == 0 ? -1UL : noise[0] + index);
  }
  try_strings(memory_size - 8192, 4096, 5000, 0);
  printf("%llx %llx %llx %llx\n", hash[0], hash[1], hash[2], hash[3]);
  return 0;
}
