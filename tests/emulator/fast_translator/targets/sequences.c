// Runs one sequence of instructions from a file of code, and describes the state in which it stops.
// The input is the sequence's offset and a seed for the state in which it starts.
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include <xmmintrin.h>

// The data ends a page before the code, and has the stack in its upper half. The thread pointer is
// set to a small number, so that an operand with FS is in the data too.
enum { data_size = 4096, code_size = 4 << 20 };
static uint8_t* const code = (uint8_t*)0x200000000000;
static uint8_t* const data = code - 2 * data_size;

struct {
  uint64_t registers[16];
  uint64_t vectors[16][4];
  uint64_t flags;
  const void* own_thread_pointer;
} start;

static sigjmp_buf stopped;
static char description[2048];

static uint64_t next_random(uint64_t* state) {
  uint64_t x = *state += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  return (x ^ x >> 27) * 0x94d049bb133111eb >> 11 | x << 53;
}

// Small numbers, ordinary floats and the ends of ranges would never come by chance.
static uint64_t next_value(uint64_t* state) {
  const uint64_t bits = next_random(state);
  static const uint64_t special_floats[] = {0x7ff0000000000000, 0x7ff8000000000001,
                                            0x7ff0000000000002, 0x0010000000000000,
                                            0x7f8000007fc00001, 0x7f80000200800000};
  switch (next_random(state) % 7) {
    case 0:
      return bits % 5;
    case 1:
      return (UINT64_C(1) << bits % 64) - (bits >> 63);
    case 2:
      return (bits & 0x81ffffff81ffffff) | 0x4000000040000000;
    case 3:
      return special_floats[bits % 6] ^ (bits & 0x8000000000000000);
    default:
      return bits;
  }
}

static uint64_t hash(const void* bytes, size_t size) {
  uint64_t state = 0;
  for (const uint64_t* word = bytes; size > 0; size -= 8) state = next_random(&state) ^ *word++;
  return state;
}

// Flags that no instruction was going to read may be anything at a fault.
static void on_signal(int signal, siginfo_t* info, void* untyped) {
  enum { arithmetic_and_direction = 0xcd5, upper_halves = 576, denormal_operand = 2 };
  __asm__ volatile("wrfsbase %0" : : "r"(start.own_thread_pointer));
  const mcontext_t* context = &((ucontext_t*)untyped)->uc_mcontext;
  char* end = description;
  end += sprintf(end, "signal %d at %p, pc %llx, flags %llx, mxcsr %x\n", signal, info->si_addr,
                 context->gregs[REG_RIP],
                 signal == SIGILL ? context->gregs[REG_EFL] & arithmetic_and_direction : 0,
                 context->fpregs->mxcsr & ~denormal_operand);
  for (int index = REG_R8; index < REG_RIP; ++index)
    end += sprintf(end, "%llx ", context->gregs[index]);
  for (int index = 0; index < 16; ++index) {
    const uint64_t* low = (const uint64_t*)&context->fpregs->_xmm[index];
    const uint64_t* high = (const uint64_t*)((char*)context->fpregs + upper_halves) + 2 * index;
    end += sprintf(end, "\nymm%d %lx %lx %lx %lx", index, low[0], low[1], high[0], high[1]);
  }
  sprintf(end, "\ndata %lx\n", hash(data, data_size));
  siglongjmp(stopped, 1);
}

__asm__(
    ".intel_syntax noprefix\n"
    ".lcomm sequence, 8\n"
    "enter_sequence:\n"
    "  mov [rip + sequence], rdi\n"
    "  wrfsbase rsi\n"
    "  push [rip + start + 640]\n"
    "  popfq\n"
    "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
    "    vmovdqu ymm\\n, [rip + start + 128 + 32 * \\n]\n"
    "  .endr\n"
    "  .set slot, 0\n"
    "  .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
    "    mov \\name, [rip + start + slot]\n"
    "    .set slot, slot + 8\n"
    "  .endr\n"
    "  jmp [rip + sequence]\n"
    ".att_syntax");
void enter_sequence(const void* sequence, uint64_t thread_pointer);

int main(int argc, char** argv) {
  static char signal_stack[1 << 16];
  const int fixed = MAP_PRIVATE | MAP_FIXED_NOREPLACE;
  if (mmap(code, code_size, PROT_READ | PROT_EXEC, fixed, open(argv[1], O_RDONLY), 0) != code ||
      mmap(data, data_size, PROT_READ | PROT_WRITE, fixed | MAP_ANONYMOUS, -1, 0) != data) {
    return 2;
  }
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
  for (int index = 0; index < 5; ++index) sigaction(signals[index], &action, NULL);

  uint64_t offset = 0;
  uint64_t state = 0;
  if (scanf("%lu %lu", &offset, &state) != 2) return 2;
  for (int index = 0; index < 16 + 64; ++index) ((uint64_t*)&start)[index] = next_value(&state);
  for (int index = 0; index < data_size / 8; ++index) ((uint64_t*)data)[index] = next_value(&state);
  start.registers[4] = (uint64_t)data + data_size - 512;
  start.registers[5] = (uint64_t)data + 1024;
  start.flags = next_random(&state) & 0x8d5;
  start.own_thread_pointer = __builtin_thread_pointer();
  const uint32_t rounding_and_flushing = next_random(&state) & 0xe040;
  if (next_random(&state) % 4 == 0) _mm_setcsr(_MM_MASK_MASK | rounding_and_flushing);
  if (sigsetjmp(stopped, 1) == 0) enter_sequence(code + offset, 64);
  fputs(description, stderr);
  return 0;
}
