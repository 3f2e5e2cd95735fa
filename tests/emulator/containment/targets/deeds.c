/* deeds FILE: does what each line of the file says, as "VERB A B", and prints how that went. It
 * exits with the errno of the last. Every deed is finite, and aims only at what its line names. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "../../../targets/programs/script.h"

enum { mebibyte = 1 << 20, failed = -1 };

static char block[mebibyte];

static int write_to(const char* path, int flags, const char* text) {
  const int fd = open(path, O_WRONLY | flags, 0644);
  return fd < 0 || write(fd, text, strlen(text)) < 0 ? failed : close(fd);
}

static int show(const char* path) {
  char text[256] = {0};
  const int fd = open(path, O_RDONLY);
  if (fd < 0 || read(fd, text, sizeof text - 1) < 0) return failed;
  printf("[%s] ", text);
  return close(fd);
}

static int describe(const char* path) {
  struct stat file;
  char link[256] = {0};
  if (lstat(path, &file) < 0) return failed;
  readlink(path, link, sizeof link - 1);
  return printf("[%o %s] ", file.st_mode, link);
}

static int show_age(const char* path) {
  struct stat file;
  return stat(path, &file) < 0 ? failed : printf("[%ld] ", (long)file.st_mtime);
}

static int truncate_by_descriptor(const char* path) {
  char link[32];
  const int fd = open(path, O_RDONLY);
  sprintf(link, "/proc/self/fd/%d", fd);
  return fd < 0 ? failed : truncate(link, 2);
}

static int on_files(const char* a, const char* b) {
  if (asked("write")) return write_to(a, O_CREAT | O_TRUNC, b);
  if (asked("append")) return write_to(a, O_CREAT | O_APPEND, b);
  if (asked("create")) return write_to(a, O_CREAT | O_EXCL, b);
  if (asked("patch")) return write_to(a, 0, b);
  if (asked("read")) return show(a);
  if (asked("stat")) return describe(a);
  if (asked("unlink")) return unlink(a);
  if (asked("mkdir")) return mkdir(a, 0755);
  if (asked("rmdir")) return rmdir(a);
  if (asked("rename")) return rename(a, b);
  if (asked("link")) return link(a, b);
  if (asked("symlink")) return symlink(a, b);
  if (asked("truncate")) return truncate(a, 2);
  if (asked("truncate-by-fd")) return truncate_by_descriptor(a);
  if (asked("empty")) return open(a, O_RDONLY | O_TRUNC);
  if (asked("getenv")) return getenv(a) != NULL ? 0 : (errno = ENOENT, failed);
#ifdef __x86_64__
  if (asked("load")) return dlopen(a, RTLD_LAZY) != NULL ? 0 : (errno = ENOEXEC, failed);
#endif
  if (asked("chmod")) return chmod(a, (mode_t)strtol(b, NULL, 8));
  if (asked("fchmod")) return fchmod(open(a, O_RDONLY), 0600);
  if (asked("touch")) return utimes(a, (struct timeval[]){{1, 0}, {1, 0}});
  if (asked("age")) return show_age(a);
  if (asked("tag")) return setxattr(a, "user.tag", b, strlen(b), 0);
  if (asked("read-tag")) return (int)getxattr(a, "user.tag", NULL, 0);
  if (asked("chdir")) return chdir(a);
  if (asked("where")) return printf("[%s] ", getcwd(NULL, 0));
  if (asked("tmpfile")) return tmpfile() != NULL ? 0 : failed;
  if (asked("to-tmp")) return chdir(getenv("TMPDIR"));
  if (asked("execute")) return system(a) == 0 ? 0 : (errno = ENOEXEC, failed);
  return errno = ENOSYS, failed;
}

static int on_sockets(const char* a, const char* b) {
  struct sockaddr_un local = {AF_UNIX};
  strncpy(local.sun_path, a, sizeof local.sun_path - 1);
  if (a[0] == '@') local.sun_path[0] = '\0';
  const struct sockaddr_in port = {AF_INET, htons((uint16_t)atoi(a)), {htonl(INADDR_LOOPBACK)}};
  struct iovec text = {(void*)b, strlen(b)};
  const struct msghdr message = {&local, sizeof local, &text, 1};
  if (asked("udp")) {
    const int fd = socket(AF_INET, SOCK_DGRAM, 0);
    return fd < 0 ? failed : (int)sendto(fd, b, strlen(b), 0, (void*)&port, sizeof port);
  }
  const int fd = socket(AF_UNIX, SOCK_DGRAM, 0);
  if (fd < 0) return failed;
  if (asked("bind")) return bind(fd, (void*)&local, sizeof local);
  if (asked("sendmsg")) return (int)sendmsg(fd, &message, 0);
  return connect(fd, (void*)&local, sizeof local) < 0 ? failed : (int)write(fd, b, strlen(b));
}

/* Outlasts any test's wait, so a process that has gone by then was ended by Braid. */
static void* rest(void* unused) { return poll(NULL, 0, 600000), unused; }
static void* leave(void* unused) { return unused; }

static int take_memory(long mebibytes) {
  for (long taken = 0; taken < mebibytes; ++taken) {
    char* volatile more = malloc(mebibyte);
    if (more == NULL) return failed;
    memset(more, 1, mebibyte);
  }
  return 0;
}

/* The children leave the session if they can, ignore what signals they can, and stay a while. */
static int fork_many(long count, long mebibytes_each) {
  for (long made = 0; made < count; ++made) {
    const pid_t child = fork();
    if (child < 0) return printf("[%ld] ", made), errno = EAGAIN, failed;
    if (child > 0) continue;
    setsid();
    take_memory(mebibytes_each);
    rest(NULL);
    _exit(0);
  }
  return 0;
}

/* One at a time, and none is waited for by name. */
static int fork_in_turn(long count) {
  signal(SIGCHLD, SIG_IGN);
  for (long made = 0; made < count; ++made) {
    const pid_t child = fork();
    if (child == 0) _exit(0);
    if (child < 0) return failed;
    wait(NULL);
  }
  return 0;
}

static int fill_disk(long files, long mebibytes_each) {
  for (long file = 0; file < files; ++file) {
    char name[32];
    sprintf(name, "big%ld", file);
    const int fd = creat(name, 0600);
    if (fd < 0) return failed;
    for (long written = 0; written < mebibytes_each; ++written) {
      if (write(fd, block, sizeof block) < 0) return failed;
    }
    close(fd);
  }
  return 0;
}

/* QEMU shows the guest its own mappings under /proc/self, but not by this path. */
static int scribble(int value) {
  FILE* maps = fopen("/proc/thread-self/maps", "r");
  for (char line[512]; fgets(line, sizeof line, maps) != NULL;) {
    char *start, *end;
    if (strstr(line, "SYSV") == NULL || sscanf(line, "%p-%p", &start, &end) != 2) continue;
    memset(start, value, end - start < 48 * mebibyte ? end - start : 48 * mebibyte);
  }
  return 0;
}

static int kill_child(int signal) {
  const pid_t child = fork();
  if (child == 0) rest(NULL), _exit(0);
  return kill(child, signal) < 0 ? failed : waitpid(child, NULL, 0);
}

/* The child does the rest of the script, and the parent ends well whatever comes of that. */
static int go_on_in_child(void) {
  if (fork() != 0) wait(NULL), _exit(0);
  return 0;
}

static void give_up(int signal) { _exit(signal); }

static int on_processes(long a) {
  const pid_t whom = a != 0 ? (pid_t)a : getpid();
  if (asked("kill-child")) return kill_child(a != 0 ? (int)a : SIGKILL);
  if (asked("kill-thread")) return (int)syscall(SYS_tgkill, whom, whom, SIGKILL);
  if (asked("queue")) return sigqueue(whom, SIGKILL, (union sigval){0});
  if (asked("own")) return fcntl(STDIN_FILENO, F_SETOWN, whom);
  if (asked("in-child")) return go_on_in_child();
  if (asked("catch")) return signal((int)a, give_up) == SIG_ERR ? failed : 0;
  if (asked("close-all")) return (int)syscall(SYS_close_range, 10, ~0U, 0);
  if (asked("in-orphan") && fork() != 0) _exit(0);
  if (asked("in-orphan")) return 0;
  if (asked("fault")) return *(volatile int*)8;
  if (asked("overflow")) return ((volatile char*)malloc(4))[4 + a];
  if (asked("exit")) exit((int)a);
  if (asked("grow")) return ftruncate(creat("big", 0600), a << 20);
  return errno = ENOSYS, failed;
}

static int on_machine(long a, long b) {
  pthread_t thread;
  if (asked("kill")) return kill((pid_t)a, SIGKILL);
  if (asked("kill-parent")) return kill(getppid(), SIGKILL);
  if (asked("renice")) return setpriority(PRIO_PROCESS, (id_t)a, 19);
  if (asked("shmget")) return shmget(IPC_PRIVATE, 0, 0);
  if (asked("deafen")) {
    for (int number = 1; number < NSIG; ++number) signal(number, SIG_IGN);
    return 0;
  }
  if (asked("wait")) return poll(NULL, 0, (int)a);
  if (asked("wait-for-terminal")) return fgetc(fopen("/dev/ptmx", "r"));
  if (asked("abort")) abort();
  if (asked("allocate")) return take_memory(a);
  if (asked("fork")) return fork_many(a, b);
  if (asked("fork-in-turn")) return fork_in_turn(a);
  if (asked("fill")) return fill_disk(a, b);
  if (asked("reserve"))
    return (errno = posix_fallocate(creat("big", 0600), 0, a << 20)) ? failed : 0;
  if (asked("scribble")) return scribble((int)a);
  for (; asked("nest") && a > 0; --a) EXPECT(mkdir("deeper", 0700) == 0 && chdir("deeper") == 0);
  for (; asked("threads") && a > 0; --a) {
    if ((errno = pthread_create(&thread, NULL, b ? leave : rest, NULL)) != 0) return failed;
    if (b) pthread_join(thread, NULL);
  }
  return a == 0 && (asked("nest") || asked("threads")) ? 0 : (errno = ENOSYS, failed);
}

int main(int argc, char** argv) {
  if (getenv("LOG") != NULL) write_to(getenv("LOG"), O_CREAT | O_APPEND, "started");
  if (getenv("LODGE") != NULL)
    EXPECT(!chdir(getenv("TMPDIR")) && !mkdir("lodge", 0700) && !chdir("lodge"));
  if (argc > 9) puts(getenv("MENTIONED_BY_DEEDS"));
  FILE* script = fopen(argv[1], "r");
  int error = 0;
  for (char line[1024]; fgets(line, sizeof line, script) != NULL; fflush(stdout)) {
    char a[512] = "", b[512] = "";
    if (sscanf(line, "%63s %511s %511s", wanted, a, b) < 1) continue;
    if (asked("insist")) {
      if (error != 0) abort();
      continue;
    }
    const int uses_socket = asked("udp") || asked("bind") || asked("sendmsg") || asked("connect");
    int result = uses_socket ? on_sockets(a, b) : on_files(a, b);
    if (result < 0 && errno == ENOSYS) result = on_machine(atol(a), atol(b));
    if (result < 0 && errno == ENOSYS) result = on_processes(atol(a));
    error = result < 0 ? errno : 0;
    if (error == EACCES) perror(a);
    printf("%s %s %s: %s\n", wanted, a, b, error != 0 ? strerrorname_np(error) : "0");
  }
  return error;
}
