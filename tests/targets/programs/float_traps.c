/* Raises floating-point exceptions, with their traps masked or not. A long double is the x87's. */
#include <fenv.h>
#include <setjmp.h>

#include "script.h"

static volatile double zero = 0, huge = 1e308, result;
static volatile long double long_zero = 0, long_result;
static sigjmp_buf recovery;

static void recover(int signal, siginfo_t* info, void* context) {
  long_result = 1 / long_zero; /* A handler starts with every trap masked. */
  siglongjmp(recovery, info->si_code);
}

int main(int argc, char** argv) {
  if (argc > 2) feenableexcept(FE_OVERFLOW);
  read_wish(argv[1]);
  if (asked("masked")) result = 1 / zero, long_result = 1 / long_zero;
  if (asked("divide")) feenableexcept(FE_DIVBYZERO), result = 1 / zero;
  if (asked("long-divide")) feenableexcept(FE_DIVBYZERO), long_result = 1 / long_zero;
  if (asked("invalid")) feenableexcept(FE_INVALID), result = zero / zero;
  if (asked("overflow")) result = huge * huge, result += 1;
  if (asked("other-kind")) feenableexcept(FE_INVALID), result = 1 / zero, result = zero + 1;
  if (asked("old-flag")) result = 1 / zero, feenableexcept(FE_DIVBYZERO), result = zero + 1;
  if (asked("masked-again"))
    feenableexcept(FE_INVALID), fedisableexcept(FE_INVALID), result = zero / zero;
  if (asked("raise")) feenableexcept(FE_OVERFLOW), feraiseexcept(FE_OVERFLOW);
  if (asked("recover")) {
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, NULL);
    const int code = sigsetjmp(recovery, 1);
    if (code != 0) return code;
    feenableexcept(FE_DIVBYZERO), result = 1 / zero;
  }
  return 0;
}
