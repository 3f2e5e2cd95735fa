/* Hands its own ids, its threads' and its parent's to the kernel, and gets them back. */
#include <dirent.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "script.h"

static char text[1 << 14], path[64];
#define FORMAT(...) (snprintf(path, sizeof path, __VA_ARGS__), path)

static const char* contents(int folder, const char* name) {
  const int fd = openat(folder, name, O_RDONLY);
  const ssize_t size = read(fd, text, sizeof text - 1);
  EXPECT(size > 0 && close(fd) == 0);
  text[size] = '\0';
  return text;
}

static int status_field(const char* file, const char* key) {
  return atoi(strstr(contents(AT_FDCWD, file), key) + strlen(key));
}

/* How many numbers the folder lists, if `id` is one of them. */
static int listed_with(const char* folder, pid_t id) {
  DIR* listing = opendir(folder);
  int count = 0, found = 0;
  for (struct dirent* entry; (entry = readdir(listing)) != NULL;) {
    count += atoi(entry->d_name) > 0;
    found += atoi(entry->d_name) == id;
  }
  closedir(listing);
  return found == 1 ? count : 0;
}

static void use_calls(pid_t group, pid_t session) {
  int ends[2];
  struct f_owner_ex owner = {F_OWNER_PID, getpid()};
  struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, getpid()};
  struct __user_cap_data_struct capabilities[2];
  EXPECT(getpriority(PRIO_PROCESS, getpid()) == getpriority(PRIO_PROCESS, 0));
  EXPECT(kill(getppid(), 0) == 0 && getpgid(getppid()) > 0 && kill(-getpgrp(), 0) == 0);
  EXPECT(getpgrp() == group && getpgid(getpid()) == group && getsid(getpid()) == session);
  EXPECT(syscall(SYS_capget, &header, capabilities) == 0 && header.pid == getpid());
  EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && fcntl(0, F_GETOWN) == 0);
  EXPECT(fcntl(0, F_SETOWN, getpid()) == 0 && fcntl(0, F_GETOWN) == getpid());
  EXPECT(fcntl(ends[1], F_SETOWN_EX, &owner) == 0 && fcntl(ends[1], F_GETOWN) == getpid());
  struct ucred peer;
  socklen_t size = sizeof peer;
  EXPECT(getsockopt(ends[0], SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == getpid());
}

static void read_proc(void) {
  pid_t own, parent, group, session;
  char link[32] = "";
  EXPECT(readlink("/proc/self", link, sizeof link) > 0 && atoi(link) == getpid());
  EXPECT(sscanf(contents(AT_FDCWD, "/proc/self/stat"), "%d (own_process) %*c %d %d %d", &own,
                &parent, &group, &session) == 4);
  EXPECT(own == getpid() && parent == getppid() && group == getpgrp() && session == getsid(0));
  EXPECT(status_field("/proc/self/status", "\nPid:") == own);
  EXPECT(status_field("/proc/self/status", "\nPPid:") == parent);
  EXPECT(atoi(contents(AT_FDCWD, FORMAT("/proc/%d/stat", parent))) == parent);
  EXPECT(listed_with("/proc", own) > 0 && listed_with("/proc/self/task", own) == 1);
  EXPECT(realpath("/proc/self/fd", text) && strcmp(text, FORMAT("/proc/%d/fd", own)) == 0);
}

static pthread_barrier_t barrier;
static pid_t second_id;

static void* second_thread(void* unused) {
  char link[32] = "", name[16];
  second_id = gettid();
  EXPECT(readlink("/proc/thread-self", link, sizeof link) > 0);
  EXPECT(strcmp(link, FORMAT("%d/task/%d", getpid(), gettid())) == 0);
  EXPECT(status_field("/proc/thread-self/status", "\nPid:") == gettid());
  pthread_barrier_wait(&barrier), pthread_barrier_wait(&barrier);
  EXPECT(prctl(PR_GET_NAME, name) == 0 && strcmp(name, "second") == 0);
  return unused;
}

static void list_threads(void) {
  pthread_t thread;
  pthread_barrier_init(&barrier, NULL, 2);
  EXPECT(pthread_create(&thread, NULL, second_thread, NULL) == 0);
  pthread_barrier_wait(&barrier);
  EXPECT(listed_with("/proc/self/task", second_id) == 2);
  EXPECT(status_field("/proc/self/status", "\nThreads:") == 2);
  const int tasks = open("/proc/self/task", O_RDONLY);
  EXPECT(atoi(contents(tasks, FORMAT("%d/stat", second_id))) == second_id);
  EXPECT(pthread_setname_np(thread, "second") == 0);
  EXPECT(strcmp(contents(tasks, FORMAT("%d/comm", second_id)), "second\n") == 0);
  EXPECT(strcmp(contents(AT_FDCWD, "/proc/self/comm"), "own_process\n") == 0);
  pthread_barrier_wait(&barrier);
  EXPECT(pthread_join(thread, NULL) == 0);
  while (access(FORMAT("/proc/self/task/%d", second_id), F_OK) == 0) sched_yield();
}

static void tell_child(void) {
  const pid_t parent = getpid();
  const int file = fileno(tmpfile());
  struct flock lock = {.l_type = F_WRLCK};
  siginfo_t info;
  sigset_t one;
  sigemptyset(&one), sigaddset(&one, SIGUSR1), sigprocmask(SIG_BLOCK, &one, NULL);
  EXPECT(fcntl(file, F_SETLK, &lock) == 0);
  const pid_t child = fork();
  if (child == 0) {
    EXPECT(sigwaitinfo(&one, &info) == SIGUSR1 && info.si_pid == parent && getppid() == parent);
    EXPECT(fcntl(file, F_GETLK, &lock) == 0 && lock.l_pid == parent);
    EXPECT(status_field("/proc/self/status", "\nPPid:") == parent);
    _exit(0);
  }
  int status = 0;
  EXPECT(kill(child, SIGUSR1) == 0 && waitpid(-getpgrp(), &status, 0) == child);
  if (status != 0) _exit(WEXITSTATUS(status));
  if (fork() == 0) _exit(setsid() == getpid() && getsid(0) == getpid() ? 0 : 1);
  EXPECT(wait(&status) > 0 && status == 0);
}

int main(int argc, char** argv) {
  const pid_t group = getpgrp(), session = getsid(0);
  read_wish(argv[1]);
  if (asked("calls")) use_calls(group, session);
  if (asked("proc")) read_proc();
  if (asked("threads")) list_threads();
  if (asked("child")) tell_child();
  return 0;
}
