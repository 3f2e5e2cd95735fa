/* Prints what it was started with. An input that starts with "plugin" instead calls into the
 * library that PLUGIN names, which it loads before the input if EARLY is set. It aborts if ODD is
 * "a,b=c d". */
#include <dlfcn.h>
#include <sys/random.h>
#include <time.h>

#include "script.h"

int main(int argc, char** argv) {
  void* const early = getenv("EARLY") != NULL ? dlopen(getenv("PLUGIN"), RTLD_NOW) : NULL;
  read_wish(argv[1]);
  if (strncmp(wanted, "plugin", 6) == 0) {
    void* const library = early != NULL ? early : dlopen(getenv("PLUGIN"), RTLD_NOW);
    int (*count_vowels)(const char*) = dlsym(library, "count_vowels");
    if (asked("plugin-unload") || asked("plugin-dangle")) {
      /* The same instruction calls before and after, so that its jump has been cached. */
      for (volatile int round = 0;; ++round) {
        const int count = count_vowels(wanted);
        if (round == 2) dlclose(library);
        if (round == (asked("plugin-dangle") ? 3 : 2)) return count;
      }
    }
    if (asked("plugin-fork") && fork() == 0) _exit(0);
    return count_vowels(wanted);
  }
  if (getenv("ODD") != NULL && strcmp(getenv("ODD"), "a,b=c d") == 0) abort();

  unsigned long noise[2];
  getrandom(noise, sizeof noise[0], 0);
  read(open("/dev/urandom", O_RDONLY), noise + 1, sizeof noise[1]);
  printf("name %s\ncwd %s\nextension %s\n", argv[0], getcwd(NULL, 0), strrchr(argv[1], '.'));
  printf("chance %lx %lx %ld %d %p %p\n", noise[0], noise[1], time(NULL), getpid(), noise,
         malloc(1));
  return 0;
}
