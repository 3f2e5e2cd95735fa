/* Checks that the process is as it was at the start, and then changes one thing about it. */
#include <pthread.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>

#include "script.h"

/* A function that returns a small number. */
#if defined(__aarch64__)
#define RETURN_ONE "\x20\0\x80\x52\xc0\x03\x5f\xd6"
#define SET_RESULT(value) code[0] = (value) << 5
#elif defined(__arm__)
#define RETURN_ONE "\x01\0\xa0\xe3\x1e\xff\x2f\xe1"
#define SET_RESULT(value) code[0] = (value)
#elif defined(__MIPSEB__)
#define RETURN_ONE "\x03\xe0\0\x08\x24\x02\0\x01"
#define SET_RESULT(value) code[7] = (value)
#else
#define RETURN_ONE "\xb8\x01\0\0\0\xc3"
#define SET_RESULT(value) code[1] = (value)
#endif

static char *kept, *read_only, *reserved, *code, *heap;
static int other_file;
static char directory[4096];
static volatile char large[32 << 20];

static void nothing(int signal) {}

static int run_code(char value) {
  if (value != 0) SET_RESULT(value);
  return ((int (*)(void))code)();
}

static void set_up(const char* program) {
  kept = map_pages(4, PROT_READ | PROT_WRITE);
  memset(kept, 7, 4 * 4096);
  read_only = map_pages(1, PROT_READ | PROT_WRITE);
  read_only[0] = 8;
  mprotect(read_only, 4096, PROT_READ);
  reserved = map_pages(4, PROT_NONE);
  code = map_pages(1, PROT_READ | PROT_WRITE | PROT_EXEC);
  memcpy(code, RETURN_ONE, sizeof RETURN_ONE);
  heap = sbrk(1 << 16);
  memset(heap, 9, 1 << 16);
  other_file = open(program, O_RDONLY);
  EXPECT(getcwd(directory, sizeof directory) != NULL);
  umask(022);
}

static void check(uid_t user) {
  char text[4096];
  sigset_t signals;
  struct sigaction action;
  EXPECT(kept[0] == 7 && kept[4 * 4096 - 1] == 7 && read_only[0] == 8 &&
         large[sizeof large - 1] == 0);
  EXPECT(heap[(1 << 16) - 1] == 9 && sbrk(0) == heap + (1 << 16) && run_code(0) == 1);
  EXPECT(read(other_file, text, 4) == 4 && text[1] == 'E' && fcntl(1, F_GETFD) == 0);
  EXPECT(!(fcntl(other_file, F_GETFL) & O_NONBLOCK) && dup(0) == other_file + 1);
  EXPECT(getcwd(text, sizeof text) && strcmp(text, directory) == 0 && umask(022) == 022);
  EXPECT(sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
  EXPECT(sigprocmask(0, NULL, &signals) == 0 && !sigismember(&signals, SIGUSR2));
  EXPECT(sigpending(&signals) == 0 && !sigismember(&signals, SIGUSR2) && alarm(0) == 0);
  EXPECT(geteuid() == user && getpriority(PRIO_PROCESS, 0) < 19);
  /* The kernel writes only where the program could. */
  EXPECT(read(other_file, read_only, 1) < 0 && read(other_file, reserved, 1) < 0);
  char* fresh = map_pages(8, PROT_READ | PROT_WRITE);
  EXPECT(fresh[0] == 0 && fresh[8 * 4096 - 1] == 0);
  memset(fresh, 1, 8 * 4096);
}

static void wait_a_moment(void) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  struct timespec until, after;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec = until.tv_nsec < 997000000 ? until.tv_nsec + 2000000 : until.tv_nsec;
  pthread_mutex_lock(&mutex);
  EXPECT(pthread_cond_timedwait(&never, &mutex, &until) == ETIMEDOUT);
  clock_gettime(CLOCK_REALTIME, &after);
  EXPECT(after.tv_sec > until.tv_sec || after.tv_nsec >= until.tv_nsec);
}

int main(int argc, char** argv) {
  const uid_t user = geteuid();
  set_up(argv[0]);
  read_wish(argv[1]);
  check(user);

  int ends[2];
  char path[64];
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, SIGUSR2);
  if (asked("write")) memset(kept, 1, 4 * 4096);
  if (asked("write-much")) memset((char*)large, 1, sizeof large);
  if (asked("unmap")) munmap(kept + 4096, 3 * 4096), munmap(read_only, 4096);
  if (asked("protect"))
    mprotect(kept, 4096, PROT_NONE), mprotect(read_only, 4096, 3), read_only[0] = 1;
  if (asked("commit")) mprotect(reserved, 8192, PROT_READ | PROT_WRITE), reserved[0] = 1;
  if (asked("map-over")) mmap(kept, 4096, PROT_READ, MAP_PRIVATE | MAP_FIXED, other_file, 0);
  if (asked("remap")) EXPECT(*(char*)mremap(kept, 4 * 4096, 64 * 4096, MREMAP_MAYMOVE) == 7);
  if (asked("discard")) madvise(kept, 4096, MADV_DONTNEED), EXPECT(kept[0] == 0);
  if (asked("shrink")) sbrk(-(1 << 15));
  if (asked("patch-code")) EXPECT(run_code(2) == 2 && run_code(3) == 3);
  if (asked("close")) close(0), close(1), close(2), close(other_file), EXPECT(open("/", 0) == 0);
  for (int fd = 0; asked("close-all") && fd < 1100; ++fd)
    EXPECT((close(fd) == 0) == (fd <= other_file + 1));
  if (asked("redirect")) dup2(other_file, 1), fcntl(1, F_SETFL, O_NONBLOCK), fcntl(1, F_SETFD, 1);
  if (asked("pipe"))
    signal(SIGPIPE, SIG_IGN), pipe(ends), close(ends[0]), EXPECT(write(ends[1], "x", 1) < 0);
  if (asked("socket")) EXPECT(socket(AF_UNIX, SOCK_STREAM, 0) >= 0);
  if (asked("chdir")) EXPECT(chdir("/usr") == 0), umask(0);
  if (asked("handler")) signal(SIGUSR1, nothing), raise(SIGUSR1);
  if (asked("pending")) sigprocmask(SIG_BLOCK, &one, NULL), raise(SIGUSR2), alarm(100);
  if (asked("setuid")) EXPECT(user != 0 || (setuid(1) == 0 && getuid() == 1 && setuid(0) < 0));
  if (asked("own-proc")) sprintf(path, "/proc/%d/status", getpid()), EXPECT(open(path, 0) >= 0);
  if (asked("timed-wait")) wait_a_moment();
  if (asked("nice")) setpriority(PRIO_PROCESS, 0, 19);
  if (asked("close-range")) close_range(0, ~0U, 0);
  return 0;
}
