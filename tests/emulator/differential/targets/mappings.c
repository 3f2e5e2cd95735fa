/* Operations on the pages of one small region. */

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "interpreter.h"

enum { page = 4096, page_count = 4, anonymous = MAP_PRIVATE | MAP_ANONYMOUS };

static char* region;
static __thread sigjmp_buf after_fault;

static void on_fault(int signal) { siglongjmp(after_fault, 1); }

void set_up_mappings(void) {
  region = mmap(NULL, page_count * page, PROT_READ | PROT_WRITE, anonymous, -1, 0);
  signal(SIGSEGV, on_fault);
}

static void change_pages(void) {
  const unsigned first = pick(page_count), count = 1 + pick(page_count - first), how = pick(3);
  const int access = ONE_OF(PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE, PROT_READ | PROT_WRITE);
  char* const start = region + first * page;
  const size_t size = count * page;
  say(" %s %u+%u access %d", (const char*[]){"mmap", "mprotect", "madvise"}[how], first, count,
      access);
  if (how == 0) result(mmap(start, size, access, anonymous | MAP_FIXED, -1, 0) == start ? 0 : -1);
  if (how == 1) result(mprotect(start, size, access));
  if (how == 2) result(madvise(start, size, MADV_DONTNEED));
}

/* Shows the count in each page, and adds one to it. A fault shows as "!". */
static void touch_pages(void) {
  say(" touch");
  for (volatile unsigned index = 0; index < page_count; ++index) {
    volatile char* const count = region + index * page;
    say(" ");
    if (sigsetjmp(after_fault, true) != 0) {
      say("!");
      continue;
    }
    say("%d", *count);
    ++*count;
  }
}

const struct Operation mapping_operations[] = {{change_pages, 3}, {touch_pages, 3}, {0}};
