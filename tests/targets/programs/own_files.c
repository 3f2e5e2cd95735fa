/* Uses its own parts of /proc and /dev. Any other input is a path, which it tries to create. */
#include <pthread.h>
#include <pty.h>

#include "script.h"

static void* wait_forever(void* unused) { return pause(), unused; }

static void name(pthread_t thread, const char* text) {
  char found[16];
  EXPECT(pthread_setname_np(thread, text) == 0);
  EXPECT(pthread_getname_np(thread, found, sizeof found) == 0 && strcmp(found, text) == 0);
}

static void* name_main_thread(void* thread) { return name((pthread_t)thread, "main"), NULL; }

static void name_threads(void) {
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, wait_forever, NULL) == 0);
  name(thread, "a long name");
  name(thread, "short");
  EXPECT(pthread_create(&thread, NULL, name_main_thread, (void*)pthread_self()) == 0);
  EXPECT(pthread_join(thread, NULL) == 0);
  EXPECT(write(open("/proc/self/oom_score_adj", O_WRONLY), "500", 3) == 3);
}

static void use_terminals(void) {
  char line[8];
  int master = posix_openpt(O_RDWR | O_NOCTTY);
  EXPECT(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
  const int slave = open(ptsname(master), O_RDWR | O_NOCTTY);
  EXPECT(isatty(slave) && write(master, "hi\n", 3) == 3 && read(slave, line, sizeof line) == 3);

  int status = 0;
  const pid_t child = forkpty(&master, NULL, NULL, NULL);
  if (child == 0) _exit(isatty(STDOUT_FILENO) ? 0 : 1);
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void read_environment(void) {
  static char text[1 << 16];
  const ssize_t size = read(open("/proc/self/environ", O_RDONLY), text + 1, sizeof text - 1);
  EXPECT(size > 0 && memmem(text, size + 1, "\0COLOUR=green", sizeof "\0COLOUR=green"));
}

static void insist_on_space(void) {
  if (ftruncate(fileno(tmpfile()), 300 << 20) != 0) abort();
}

int main(int argc, char** argv) {
  read_wish(argv[1]);
  if (asked("name-threads")) name_threads();
  if (asked("use-terminals")) use_terminals();
  if (asked("read-environment")) read_environment();
  if (asked("insist-on-space")) insist_on_space();
  return strchr(wanted, '/') && open(wanted, O_WRONLY | O_CREAT | O_NOCTTY, 0600) < 0 ? errno : 0;
}
