/* What is peculiar to MIPS. Each wish exits with 0 if the CPU did as a real one under Linux. */
#include <stdint.h>
#include <sys/syscall.h>

#include "../programs/script.h"

#define ORDERED(code) ".set push; .set noreorder;" code "; .set pop"

/* 1 if the delay slot has run, plus 2 if the branch fell through. */
#define BRANCH(branch, a, b)                                              \
  ({                                                                      \
    int path = 0;                                                         \
    __asm__ volatile(ORDERED(branch ", 1f; addiu %0, 1; addiu %0, 2; 1:") \
                     : "+r"(path)                                         \
                     : "r"(a), "r"(b));                                   \
    path;                                                                 \
  })
#define CHECK_BRANCH(name, operands, taken)                      \
  EXPECT(BRANCH(#name " " operands, a, b) == ((taken) ? 1 : 3)); \
  EXPECT(BRANCH(#name "l " operands, a, b) == ((taken) ? 1 : 2))

static void branches(int32_t a, int32_t b) {
  CHECK_BRANCH(beq, "%1, %2", a == b);
  CHECK_BRANCH(bne, "%1, %2", a != b);
  CHECK_BRANCH(bltz, "%1", a < 0);
  CHECK_BRANCH(bgez, "%1", a >= 0);
  CHECK_BRANCH(blez, "%1", a <= 0);
  CHECK_BRANCH(bgtz, "%1", a > 0);
}

/* Returns three times its argument. The loop's branch ends a page, and so a block of QEMU's. */
int across_pages(int count);
__asm__(
    ORDERED(".pushsection .text; .globl across_pages; .type across_pages, @function;"
            ".balign 4096; .space 4084; across_pages: move $2, $0;"
            "1: addiu $4, -1; bgtz $4, 1b; addiu $2, 3; jr $31; nop; .popsection"));

static char* guarded;
static void unguard(int signal) { mprotect(guarded, 4096, PROT_READ | PROT_WRITE); }

/* The handler returns to the branch, which is taken again. */
static void fault_in_slot(void) {
  guarded = map_pages(1, PROT_NONE);
  int path = 0;
  __asm__ volatile(ORDERED("bnez %1, 1f; sb %2, 0(%1); addiu %0, 2; 1:")
                   : "+r"(path)
                   : "r"(guarded), "r"(42)
                   : "memory");
  EXPECT(path == 0 && *guarded == 42);
}

__attribute__((noinline)) static int in_mips32(int value) { return value + 1; }
static int (*volatile callback)(int) = in_mips32;

__attribute__((noinline, mips16)) static int in_mips16(const uint32_t* word) {
  if (*word == 0x6b6b6b6b) abort();
  return callback(1) + getpid();
}

/* The handler's frame, the snapshot and the cache of jumps must all keep the instruction set. */
__attribute__((noinline, mips16)) static void interwork(void) {
  static int (*volatile const pointer)(const uint32_t*) = in_mips16;
  for (int round = 0; round < 5; ++round) {
    EXPECT(pointer((uint32_t*)wanted + 2) == 2 + getpid());
    guarded = map_pages(1, PROT_NONE);
    *(volatile char*)guarded = 1;
  }
}

/* Each macro is two instructions, which access parts of two aligned words. */
static void use_unaligned_word(int stores, int offset) {
  char* const word = (char*)malloc(5) + offset;
  int value = 0;
  if (stores) __asm__ volatile("usw %0, 0(%1)" : : "r"(value), "r"(word) : "memory");
  if (!stores) __asm__ volatile("ulw %0, 0(%1)" : "=&r"(value) : "r"(word) : "memory");
}

static void system_calls(const char* path) {
  int ends[2];
  char byte = 0;
  EXPECT(pipe(ends) == 0 && write(ends[1], "p", 1) == 1);
  EXPECT(read(ends[0], &byte, 1) == 1 && byte == 'p');
  const int fd = open(path, O_RDONLY);
  const union {
    int64_t whole;
    long halves[2];
  } offset = {2};
  EXPECT(syscall(SYS_pread64, fd, &byte, 1, 0, offset.halves[0], offset.halves[1]) == 1);
  EXPECT(byte == wanted[2]);
  const char* mapped = (char*)syscall(SYS_mmap, 0, 4096, PROT_READ, MAP_PRIVATE, fd, 0);
  EXPECT(mapped != MAP_FAILED && mapped[1] == wanted[1]);
  EXPECT(syscall(SYS_cacheflush, mapped, 4, 3) == 0);
}

int main(int argc, char** argv) {
  static volatile int zero;
  read_wish(argv[1]);
  const int32_t* operands = (int32_t*)wanted + 3;
  if (asked("resumed") || asked("mips16")) signal(SIGSEGV, unguard);
  if (asked("branches")) branches(operands[0], operands[1]);
  if (asked("pages")) EXPECT(across_pages(5000) == 15000);
  if (asked("resumed") || asked("fault")) fault_in_slot();
  if (asked("mips16")) interwork();
  if (asked("calls")) system_calls(argv[1]);
  if (asked("load") || asked("store")) use_unaligned_word(asked("store"), wanted[8]);
  if (asked("unaligned")) __asm__ volatile("sw $0, 1(%0); lh $0, 3(%0)" : : "r"(operands));
  if (asked("divide")) return argc / zero;
  if (asked("break")) __asm__ volatile("break 7");
  if (asked("trap")) __builtin_trap();
  if (asked("misaligned")) ((void (*)(void))((char*)in_mips32 + 2))();
  if (asked("debug")) __asm__ volatile("sdbbp");
  if (asked("kernel")) return *(volatile char*)0x80001000;
  return 0;
}
