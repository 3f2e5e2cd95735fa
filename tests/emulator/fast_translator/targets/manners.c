// Does what would show a program that it has been translated. The input names the deed, and what it
// finds goes to standard error.
#include <asm/prctl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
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

static void rounding(void) {
  volatile float value = 2.5F;
  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
  getppid();
  say(_mm_cvtss_si32(_mm_set_ss(value)));
  say(_mm_getcsr());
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

static void blocked_division(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  volatile int zero = 0;
  say(100 / zero);
}

static void float_trap(void) {
  volatile float zero = 0;
  _MM_SET_EXCEPTION_MASK(_MM_MASK_MASK & ~_MM_MASK_DIV_ZERO);
  say(1 / zero);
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
             DEED(rounding),
             DEED(thread_pointers),
             DEED(second_segment),
             DEED(blocked_division),
             DEED(float_trap),
             DEED(stack_overflow),
             DEED(wild_return),
             DEED(return_into_data),
             DEED(old_system_call),
             DEED(fast_system_call),
             DEED(protection_keys),
             DEED(hardware_randomness),
             DEED(wide_vectors)};

int main(void) {
  char name[64] = "";
  read(STDIN_FILENO, name, sizeof name - 1);
  for (size_t index = 0; index < sizeof deeds / sizeof *deeds; ++index) {
    if (strcmp(name, deeds[index].name) != 0) continue;
    deeds[index].run();
    return 0;
  }
  return 2;
}
