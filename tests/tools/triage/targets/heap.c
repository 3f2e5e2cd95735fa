/* Uses of the heap. The input is the name of one, and a size. Those from `strings` on have no
 * error, and exit with 0 if the heap behaves. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#define APART __attribute__((noipa))
#define EXPECT(condition) \
  if (!(condition)) _exit(1 + __LINE__ % 100)

static size_t size;
static volatile long sink;
static char* early[3]; /* From before the snapshot. */
static char outside[1 << 20];

APART char* make(void) {
  char* block = malloc(size);
  return memset(block, 'x', size), sink = 0, block;
}
APART char* discard(char* block) { return free(block), sink = 0, block; }

#define BUG(name, ...) \
  APART void name(void) { __VA_ARGS__, ++sink; }
BUG(writes_past, make()[size] = 0)
BUG(reads_past, sink = make()[size])
BUG(writes_before, make()[-1] = 0)
BUG(reads_before, sink = make()[-1])
BUG(reads_word_past, sink = *(int*)(make() + size - 3))
BUG(writes_far_past, make()[size + 5000] = 0)
BUG(copies_to, memcpy(make(), outside, size + 1))
BUG(copies_from, memcpy(outside, make(), size + 1))
BUG(fills, memset(make(), 0, size + 1))
BUG(copies_string, strcpy(make(), memset(outside, 'y', size)))
BUG(measures, sink = strlen(make()))
BUG(searches, sink = (long)strchr(make(), '?'))
BUG(spans, sink = strspn(make(), "wx"))
BUG(spans_others, sink = strcspn(make(), "?!"))
BUG(compares, sink = strcmp(make(), memset(outside, 'x', size + 1)))
BUG(prints, snprintf(outside, 10, "%d%s", 1, make()))
BUG(puts_line, puts(make()))
BUG(duplicates, sink = (long)strdup(make()))
BUG(writes_stream, fwrite(make(), 1, size + 1, stdout))
BUG(reads_file, read(open("/dev/zero", O_RDONLY), make(), size + 1))
BUG(overruns_calloc, ((volatile char*)calloc(size, 1))[size] = 0)
BUG(overruns_realloc, ((char*)realloc(make(), size + 1))[size + 1] = 0)
BUG(overruns_array, ((char*)reallocarray(NULL, size, 1))[size] = 0)
BUG(overruns_aligned, ((volatile char*)memalign(256, size))[size] = 0)
BUG(overruns_early, early[0][40] = 0)
BUG(reads_freed, sink = discard(make())[size - 1])
BUG(writes_freed, discard(make())[0] = 0)
BUG(measures_freed, sink = strlen(discard(make())))
BUG(reads_freed_early, sink = discard(early[size > 1000])[0])
BUG(frees_twice, free(discard(make())))
BUG(resizes_freed, sink = (long)realloc(discard(make()), 9))
BUG(frees_middle, free(make() + 1))
BUG(frees_global, free(outside + 16 * sink))

APART void reads_moved(void) {
  char* volatile old = make();
  sink = (long)realloc(old, 3 * size);
  sink = *old;
}

APART void reads_freed_later(void) {
  char* old = discard(make());
  for (int count = 0; count < 1000; ++count) free(malloc(100)), sink = (long)malloc(size % 999);
  sink = *old;
}

/* The loop's later rounds, and the copy's many accesses, are one error each. */
APART void sums_past(void) {
  const volatile char* block = make();
  size_t rounds = 0;
  for (size_t at = 0; at < size + 8; ++at) rounds += block[at] * 0 + 1;
  EXPECT(rounds == size + 8);
}
BUG(copies_past, memcpy(outside, make(), size + 24))
BUG(makes_five, sums_past(), copies_past(), frees_twice(), writes_past(), reads_freed())

APART void* thread_main(void* work) { return ((void (*)(void))work)(), NULL; }
APART void in_threads(void (*work)(void), int count) {
  pthread_t threads[4];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 18);
  for (int each = 0; each < count; ++each)
    pthread_create(&threads[each], &small, thread_main, work);
  for (int each = 0; each < count; ++each) pthread_join(threads[each], NULL);
}
APART void in_thread(void) { in_threads(writes_past, 1); }

APART void in_child(void) {
  int status;
  if (fork() == 0) writes_past(), _exit(0);
  wait(&status);
  if (WIFSIGNALED(status)) abort();
}

static void leave(int signal) { _exit(0); }
APART void despite_handler(void) { signal(SIGSEGV, leave), writes_past(); }

APART void strings(void) {
  for (size_t length = 0; length < 150; ++length) {
    char* freed = malloc(length);
    char* text = calloc(length + 1, 1);
    char* copy = malloc(length + 1);
    free(freed);
    for (size_t start = 0; start <= length; start += 1 + length / 5) {
      char* from = (char*)memset(text, '7', length) + start;
      const size_t rest = length - start;
      EXPECT(strlen(from) == rest && strnlen(from, 999) == rest && strcpy(copy + start, from));
      EXPECT(!strcmp(from, copy + start) && !strncasecmp(from, copy + start, 999));
      EXPECT(!memcmp(from, copy + start, rest) && memchr(from, 0, 999) == from + rest);
      EXPECT(!strchr(from, '?') && !strrchr(from, '?') && !strstr(from, "7?") &&
             !strpbrk(from, "?!"));
      EXPECT(strspn(from, "67") == rest && strcspn(from, "?!") == rest &&
             !memrchr(from, '?', rest));
      EXPECT(snprintf(copy, length + 1, "%s", from) == rest && strncpy(copy, from, length));
      *copy = 0;
      EXPECT(strcat(copy, from) && memmove(copy + start, copy, rest) && strtod(from, NULL) >= 0);
      free(strdup(from));
    }
    wchar_t* wide = calloc(length + 1, sizeof *wide);
    EXPECT(wcslen(wmemset(wide, L'w', length)) == length);
    free(wide), free(text), free(copy);
  }
}

APART void family(void) {
  void* aligned;
  volatile size_t most = SIZE_MAX;
  EXPECT(posix_memalign(&aligned, 4096, size) == 0 && (uintptr_t)aligned % 4096 == 0);
  free(memset(aligned, 1, malloc_usable_size(aligned)));
  EXPECT(posix_memalign(&aligned, 3, 8) == EINVAL);
  EXPECT((uintptr_t)aligned_alloc(64, 128) % 64 == 0 && (uintptr_t)valloc(1) % 4096 == 0);
  EXPECT(malloc_usable_size(pvalloc(1)) == 4096 && malloc_usable_size(NULL) == 0);
  EXPECT(malloc(0) != malloc(0) && realloc(make(), 0) == NULL);
  char* kept = make();
  EXPECT((errno = 0, !malloc(most / 2)) && errno == ENOMEM);
  EXPECT((errno = 0, !calloc(most / 2, 4)) && errno == ENOMEM);
  EXPECT((errno = 0, !realloc(kept, most - 9)) && errno == ENOMEM && kept[size - 1] == 'x');
  EXPECT((errno = 0, !memalign(64, most - 9)) && errno == ENOMEM);
  for (size_t grown = size; grown < 700000; grown += 1 + grown / 9) {
    kept = realloc(kept, grown + 1);
    EXPECT(kept[0] == 'x' && (kept[grown] = 'y'));
  }
  free(kept), free(NULL);
}

/* Far more than the quarantine holds, and than --memory allows at one time. */
APART void churn(void) {
  for (int count = 0; count < 600; ++count) {
    const size_t bytes = count % 50 == 0 ? 3000000 : 30000 + count % 7;
    char* block = calloc(bytes, 1);
    EXPECT(block != NULL && block[0] == 0 && block[bytes - 1] == 0);
    block[0] = block[bytes - 1] = 1;
    free(block);
  }
}

APART void threads(void) { in_threads(churn, 4); }
APART void over_limit(void) { EXPECT(malloc(100 << 20) == NULL); }

APART void uses_early(void) {
  EXPECT(early[0][39] == 'e' && early[1][499999] == 'e');
  early[0][39] = early[1][499999] = 0;
  free(early[0]), free(realloc(early[1], 500100)), free(make());
}

#define NAMED(name) {#name, name}
static const struct {
  const char* name;
  void (*use)(void);
} uses[] = {NAMED(writes_past),
            NAMED(reads_past),
            NAMED(writes_before),
            NAMED(reads_before),
            NAMED(reads_word_past),
            NAMED(writes_far_past),
            NAMED(copies_to),
            NAMED(copies_from),
            NAMED(fills),
            NAMED(copies_string),
            NAMED(measures),
            NAMED(searches),
            NAMED(spans),
            NAMED(spans_others),
            NAMED(compares),
            NAMED(prints),
            NAMED(reads_file),
            NAMED(overruns_calloc),
            NAMED(overruns_realloc),
            NAMED(overruns_array),
            NAMED(overruns_aligned),
            NAMED(overruns_early),
            NAMED(reads_freed),
            NAMED(writes_freed),
            NAMED(measures_freed),
            NAMED(reads_freed_early),
            NAMED(frees_twice),
            NAMED(resizes_freed),
            NAMED(frees_middle),
            NAMED(frees_global),
            NAMED(reads_moved),
            NAMED(reads_freed_later),
            NAMED(makes_five),
            NAMED(in_thread),
            NAMED(in_child),
            NAMED(despite_handler),
            NAMED(strings),
            NAMED(family),
            NAMED(churn),
            NAMED(threads),
            NAMED(over_limit),
            NAMED(uses_early),
            NAMED(puts_line),
            NAMED(duplicates),
            NAMED(writes_stream)};

APART void start_up(void) {
  early[0] = memset(malloc(40), 'e', 40);
  early[1] = memset(malloc(500000), 'e', 500000);
  early[2] = malloc(1);
  sink = early[2][1]; /* An error that no input is to blame for. */
}

int main(void) {
  char name[32];
  start_up();
  if (scanf("%31s %zu", name, &size) != 2) return 101;
  for (size_t index = 0; index < sizeof uses / sizeof *uses; ++index) {
    if (strcmp(name, uses[index].name) == 0) return uses[index].use(), 0;
  }
  return 102;
}
