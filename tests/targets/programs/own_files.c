/* Uses its own parts of /proc and /dev. Any other input is a path, which it tries to create. */
#include <pthread.h>
#include <pty.h>
#include <sys/sendfile.h>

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

/* Returns a bit for each of two ways of turning the terminal's echo off that has worked. */
static int change_terminal(const char* path) {
  int changed = 0;
  for (int way = 0; way < 2; ++way) {
    struct termios settings = {.c_cflag = CS8 | CREAD | B38400};
    const int fd = open(path, O_NOCTTY | (way == 0 ? O_RDONLY : O_RDWR));
    changed |= (tcsetattr(fd, TCSANOW, &settings) == 0) << way;
  }
  return changed;
}

/* No emulator can load a program that has no name. */
static void go_native(char** argv) {
  const int copy = memfd_create("copy", 0);
  EXPECT(sendfile(copy, open(argv[0], O_RDONLY), NULL, 1 << 20) > 0);
  fexecve(copy, (char*[]){argv[0], argv[1], "native", NULL}, environ);
  EXPECT(0);
}

static void fill_disk(int signal) {
  EXPECT(ftruncate(fileno(tmpfile()), 300 << 20) != 0);
  _exit(signal);
}

int main(int argc, char** argv) {
  read_wish(argv[1]);
  if (strncmp(wanted, "native ", 7) == 0 && argc == 2) go_native(argv);
  if (strncmp(wanted, "native ", 7) == 0 || strncmp(wanted, "change ", 7) == 0) {
    EXPECT(open(getenv("TMPDIR"), O_TMPFILE | O_RDWR, 0600) >= 0);
    return change_terminal(wanted + 7);
  }
  if (strncmp(wanted, "log ", 4) == 0) return fputs("x", fopen(wanted + 4, "a")) < 0;
  if (asked("fault-and-dump")) signal(SIGSEGV, fill_disk), *(volatile int*)0 = 1;
  if (asked("fault-in-child")) {
    if (fork() == 0) *(volatile int*)0 = 1;
    wait(NULL), insist_on_space();
  }
  if (asked("name-threads")) name_threads();
  if (asked("use-terminals")) use_terminals();
  if (asked("read-environment")) read_environment();
  if (asked("insist-on-space")) insist_on_space();
  return strchr(wanted, '/') && open(wanted, O_WRONLY | O_CREAT | O_NOCTTY, 0600) < 0 ? errno : 0;
}
