// Does what would show a program that it has been translated. The input names the deed, and what it
// finds goes to standard error.
#include <asm/prctl.h>
#include <fpu_control.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

__asm__(
    // It hands its result back in the flags, and has them tested after an indirect jump.
    "is_seven: cmp $7, %edi; ret\n"
    "count_sevens:\n"
    "  xor %eax, %eax; mov $5000, %esi; lea 2f(%rip), %rdx\n"
    "1: mov %esi, %edi; and $15, %edi; call is_seven; jmp *%rdx\n"
    "2: jne 3f; inc %eax\n"
    "3: dec %esi; jnz 1b; ret\n"
    // A retpoline returns to somewhere other than its call.
    "call_by_return: call 1f; ud2\n"
    "1: mov %rdi, (%rsp); ret\n"
    "own_return_address: mov (%rsp), %rax; ret\n"
    "return_address_is_own:\n"
    "  call own_return_address\n"
    "1: lea 1b(%rip), %rdx; cmp %rax, %rdx; jne 2f; cmp -8(%rsp), %rdx\n"
    "2: sete %al; movzx %al, %eax; ret\n"
    "seven: mov $7, %eax; ret\n"
    "return_on_stack: xchg %rdi, %rsp; ret\n"
    "back_from_stack: mov %rdi, %rsp; mov $1, %eax; ret\n"
    // It spins until the flag is set, with a value in r11 and in each word of the red zone.
    "sum_of_red_zone:\n"
    "  mov $16, %ecx; mov $1000, %r11d\n"
    "1: mov %rcx, -136(%rsp, %rcx, 8); loop 1b\n"
    "2: cmpl $0, (%rdi); je 2b\n"
    "  mov $16, %ecx; mov %r11, %rax\n"
    "3: add -136(%rsp, %rcx, 8), %rax; loop 3b; ret\n");
int count_sevens(void);
int call_by_return(int (*function)(void));
int return_address_is_own(void);
int seven(void);
int return_on_stack(void* stack);
void back_from_stack(void);
long sum_of_red_zone(volatile int* flag);

static void say(long number) { fprintf(stderr, "%ld ", number); }

static void flags(void) { say(count_sevens()); }

static void returns(void) {
  for (int round = 0; round < 3; ++round)
    say(return_address_is_own() + call_by_return(count_sevens));
}

static volatile int has_rung;
static void ring(int signal) { has_rung = 1; }

static void red_zone(void) {
  signal(SIGALRM, ring);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 2000}, NULL);
  say(sum_of_red_zone(&has_rung));
}

static jmp_buf surface;
static int descend(int depth) {
  if (depth == 0) longjmp(surface, 1);
  volatile int result = descend(depth - 1);
  return result;
}

static void long_jumps(void) {
  volatile int count = 0;
  setjmp(surface);
  if (++count < 100) descend(count);
  say(count);
}

// More often than the fast translator is willing to start again.
static void rewrite_code(int resting, int running) {
  uint8_t* const code = mmap(NULL, 4096, resting, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  long sum = 0;
  for (uint8_t value = 0; value < 40; ++value) {
    memcpy(code, (uint8_t[]){0xb8, value, 0, 0, 0, 0xc3}, 6);
    if (running != resting) mprotect(code, 4096, running);
    sum = sum * 3 % 1000003 + ((int (*)(void))code)();
    if (running != resting) mprotect(code, 4096, resting);
  }
  say(sum);
}

static void writable_code(void) {
  const int all = PROT_READ | PROT_WRITE | PROT_EXEC;
  rewrite_code(all, all);
}

static void reprotected_code(void) { rewrite_code(PROT_READ | PROT_WRITE, PROT_READ | PROT_EXEC); }

// The first instruction changes the constant of the second.
static void code_that_changes_itself(void) {
  static const uint8_t program[] = {0xfe, 0x05, 1, 0, 0, 0, 0xb8, 0, 0, 0, 0, 0xc3};
  void* const code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, program, sizeof program);
  for (int round = 0; round < 3; ++round) say(((int (*)(void))code)());
}

// The call pushes its return address onto the page that it calls, which has not run before.
static void stack_among_code(void) {
  enum { page = 4096 };
  static const uint8_t caller[] = {0x31, 0xc0, 0x48, 0x87, 0xfc,  // xor %eax, %eax; xchg %rdi, %rsp
                                   0xe8, 0xf6, 0x0f, 0,    0,     // call the next page
                                   0x48, 0x87, 0xfc, 0xc3};       // xchg %rdi, %rsp; ret
  static const uint8_t called[] = {0x48, 0x8b, 0x04, 0x24, 0xc3};  // mov (%rsp), %rax; ret
  uint8_t* const code =
      mmap(NULL, 2 * page, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, caller, sizeof caller);
  memcpy(code + page, called, sizeof called);
  say(((uint8_t* (*)(void*))code)(code + 2 * page) - code);
}

static int (*function_returning(uint8_t value, void* place))(void) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (place != NULL ? MAP_FIXED : 0);
  void* const code = mmap(place, 4096, PROT_READ | PROT_WRITE, flags, -1, 0);
  memcpy(code, (uint8_t[]){0xb8, value, 0, 0, 0, 0xc3}, 6);
  mprotect(code, 4096, PROT_READ | PROT_EXEC);
  return code;
}

// Every call is from here, so that it finds the last one cached.
__attribute__((noipa)) static void say_result(int (*function)(void)) { say(function()); }

static void replaced_code(void) {
  int (*const function)(void) = function_returning(1, NULL);
  say_result(function);
  say_result(function_returning(2, function));
  int (*const other)(void) = function_returning(3, NULL);
  say_result(other);
  say_result(mremap(other, 4096, 4096, MREMAP_MAYMOVE | MREMAP_FIXED, function));
}

static void unmapped_code(void) {
  int (*const function)(void) = function_returning(1, NULL);
  for (int round = 0; round < 3; ++round) {
    if (round == 2) munmap(function, 4096);
    say_result(function);
  }
}

// The next run must find the old constant again.
static void patched_program(void) {
  uint8_t* const page = (uint8_t*)((uintptr_t)seven & -4096);
  say_result(seven);
  mprotect(page, 8192, PROT_READ | PROT_WRITE | PROT_EXEC);
  ++((uint8_t*)seven)[1];
  mprotect(page, 8192, PROT_READ | PROT_EXEC);
  say_result(seven);
}

static void code_in_child(void) {
  int (*const function)(void) = function_returning(1, NULL);
  say_result(function);
  if (fork() == 0) {
    say_result(function_returning(2, function));
    _exit(0);
  }
  wait(NULL);
  say_result(function);
}

static void read_only_stack(void) {
  uint8_t* const stack =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *(void**)stack = back_from_stack;
  mprotect(stack, 4096, PROT_READ);
  say(return_on_stack(stack));
}

static char guarded[4096] __attribute__((aligned(4096)));
static void unguard(int signal) { mprotect(guarded, sizeof guarded, PROT_READ | PROT_WRITE); }

// The translator needs a second scratch register for this instruction, which the handler resumes.
static void resumed_fault(void) {
  signal(SIGSEGV, unguard);
  mprotect(guarded, sizeof guarded, PROT_NONE);
  register long added __asm__("r11") = 5;
  register long kept __asm__("r10") = 7;
  __asm__ volatile("stc; adc %1, %0; adc $0, %2" : "+m"(*(long*)guarded), "+r"(added), "+r"(kept));
  say(*(long*)guarded * added + kept);
}

// Its last two elements are masked, and lie on a page that cannot be read.
static void masked_load(void) {
  uint8_t* const pages =
      mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_NONE);
  pages[4096 - 8] = 42;
  int first = 0;
  __asm__ volatile(
      "vpcmpeqd %%xmm0, %%xmm0, %%xmm0; vmovq %%xmm0, %%xmm0\n"
      "vpmaskmovd (%1), %%xmm0, %%xmm0; vmovd %%xmm0, %0"
      : "=r"(first)
      : "r"(pages + 4096 - 8)
      : "xmm0", "memory");
  say(first);
}

static void rounding(void) {
  volatile float value = 2.5F;
  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
  getppid();
  say(_mm_cvtss_si32(_mm_set_ss(value)));
  say(_mm_getcsr());
  fpu_control_t word = _FPU_DEFAULT | _FPU_RC_UP;
  _FPU_SETCW(word);
  getppid();
  _FPU_GETCW(word);
  say(word);
}

static __thread long own;
static void* count_on(void* step) {
  for (int round = 0; round < 200000; ++round) *(volatile long*)&own += (long)step;
  return (void*)own;
}

static void thread_pointers(void) {
  pthread_t other;
  void* result = NULL;
  pthread_create(&other, NULL, count_on, (void*)3);
  say((long)count_on((void*)2));
  pthread_join(other, &result);
  say((long)result);
}

static void second_segment(void) {
  static long value = 42;
  long found = 0;
  syscall(SYS_arch_prctl, ARCH_SET_GS, &value);
  __asm__ volatile("mov %%gs:0, %0" : "=r"(found));
  say(found);
}

static void divide_by_zero(void) {
  volatile int zero = 0;
  say(100 / zero);
}

static void block_signals(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
}

static void blocked_division(void) {
  block_signals();
  divide_by_zero();
}

static void division_after_execve(void) {
  block_signals();
  signal(SIGFPE, SIG_IGN);
  execl("/proc/self/exe", "manners", "divide_by_zero", NULL);
}

static void float_trap(void) {
  volatile float zero = 0;
  _MM_SET_EXCEPTION_MASK(_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO);
  say(1 / zero);
}

static void endless_loop(void) {
  for (;;) count_sevens();
}

static void stack_overflow(void) { descend(-1); }
static void wild_return(void) { call_by_return((void*)0x4141414141414141); }
static void return_into_data(void) { call_by_return((void*)&has_rung); }

static void old_system_call(void) {
  long result = SYS_getpid;
  __asm__ volatile("int $0x80" : "+a"(result));
  say(result == getpid());
}

static void fast_system_call(void) { __asm__ volatile("sysenter"); }
static void protection_keys(void) { __asm__ volatile("wrpkru" : : "a"(3), "c"(0), "d"(0)); }
static void hardware_randomness(void) { __asm__ volatile("rdrand %%eax" : : : "eax"); }
static void wide_vectors(void) { __asm__ volatile("vpxord %zmm0, %zmm0, %zmm0"); }

#define DEED(function) {#function, function}
static const struct {
  const char* name;
  void (*run)(void);
} deeds[] = {DEED(flags),
             DEED(returns),
             DEED(red_zone),
             DEED(long_jumps),
             DEED(writable_code),
             DEED(reprotected_code),
             DEED(code_that_changes_itself),
             DEED(stack_among_code),
             DEED(replaced_code),
             DEED(unmapped_code),
             DEED(patched_program),
             DEED(code_in_child),
             DEED(read_only_stack),
             DEED(resumed_fault),
             DEED(masked_load),
             DEED(rounding),
             DEED(thread_pointers),
             DEED(second_segment),
             DEED(divide_by_zero),
             DEED(blocked_division),
             DEED(division_after_execve),
             DEED(endless_loop),
             DEED(float_trap),
             DEED(stack_overflow),
             DEED(wild_return),
             DEED(return_into_data),
             DEED(old_system_call),
             DEED(fast_system_call),
             DEED(protection_keys),
             DEED(hardware_randomness),
             DEED(wide_vectors)};

int main(int argc, char** argv) {
  char input[64] = "";
  read(STDIN_FILENO, input, sizeof input - 1);
  const char* const name = argc > 1 ? argv[1] : input;
  for (size_t index = 0; index < sizeof deeds / sizeof *deeds; ++index) {
    if (strcmp(name, deeds[index].name) != 0) continue;
    deeds[index].run();
    return 0;
  }
  return 2;
}
