/* Preloaded into Braid, it reports the Landlock of Linux 6.1. Braid then asks for no newer rule, so
 * the kernel leaves open all that Debian 12's does. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/landlock.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static long (*real_syscall)(long, ...);

__attribute__((constructor)) static void start(void) {
  real_syscall = dlsym(RTLD_NEXT, "syscall");
  if (strcmp(program_invocation_short_name, "braid") == 0) unsetenv("LD_PRELOAD");
}

long syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (real_syscall == NULL) real_syscall = dlsym(RTLD_NEXT, "syscall");
  const long result = real_syscall(number, a, b, c, d, e, f);
  const int asks_version =
      number == SYS_landlock_create_ruleset && (int)c == LANDLOCK_CREATE_RULESET_VERSION;
  return asks_version && result > 2 ? 2 : result;
}
