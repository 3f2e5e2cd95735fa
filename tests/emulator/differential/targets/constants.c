/* Uses the constants and structures of Linux that depend on the CPU or on its byte order, in calls
 * that the emulator answers or looks into. It names the first claim that is false, and exits
 * with 1. */
#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(claim) \
  ((claim) ? (void)0 : (fprintf(stderr, "line %d: %s (%m)\n", __LINE__, #claim), _exit(1)))

static int counter; /* It is made before the snapshot. */
static siginfo_t last;

static void on_signal(int signal, siginfo_t* info, void* context) {
  last = *info;
  if (signal != info->si_signo) last.si_signo = 0;
}

static sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

static void check_input(void) {
  struct stat status;
  struct statx extended;
  EXPECT(fstat(0, &status) == 0 && S_ISREG(status.st_mode) &&
         status.st_size == lseek(0, 0, SEEK_END));
  EXPECT(statx(0, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &extended) == 0);
  EXPECT(extended.stx_size == status.st_size && extended.stx_mode == status.st_mode);
  EXPECT(extended.stx_mtime.tv_sec == status.st_mtime && extended.stx_uid == getuid());
  EXPECT(fcntl(0, F_SETFL, O_NONBLOCK) == 0 &&
         (fcntl(0, F_GETFL) & (O_NONBLOCK | O_APPEND)) == O_NONBLOCK);
  EXPECT(!isatty(0) && errno == ENOTTY);

  /* A read goes as far as its buffers are mapped. */
  char* page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(page != MAP_FAILED && munmap(page + 4096, 4096) == 0);
  EXPECT(readv(open("/dev/zero", O_RDONLY), &(struct iovec){page + 4090, 100}, 1) == 6);
}

static void check_files(void) {
  struct stat status;
  EXPECT(mkdir("folder", 0700) == 0 && symlink("loop", "loop") == 0);
  const int fd = open("new", O_RDWR | O_CREAT | O_EXCL | O_APPEND, 0600);
  EXPECT(write(fd, "12", 2) == 2 && lseek(fd, 0, SEEK_SET) == 0 && write(fd, "3", 1) == 1);
  EXPECT(open("new", O_WRONLY | O_CREAT | O_EXCL, 0600) < 0 && errno == EEXIST);
  EXPECT(stat("new", &status) == 0 && status.st_size == 3);
  EXPECT(truncate("new", 5000) == 0 && fallocate(fd, 0, 4096, 4096) == 0);
  EXPECT(fstat(fd, &status) == 0 && status.st_size == 8192);
  EXPECT(open("loop", O_RDONLY) < 0 && errno == ELOOP);
  EXPECT(creat("folder/file", 0600) > 0 && rmdir("folder") < 0 && errno == ENOTEMPTY);

  int found = 0;
  DIR* folder = opendir(".");
  for (struct dirent* entry; (entry = readdir(folder)) != NULL;) {
    found += strcmp(entry->d_name, "new") == 0 && entry->d_ino == status.st_ino;
  }
  EXPECT(found == 1);
}

static void check_descriptors(void) {
  uint64_t count;
  EXPECT(dup2(counter, 70) == 70 && eventfd_write(70, 2) == 0);
  fd_set set;
  FD_ZERO(&set);
  FD_SET(70, &set);
  EXPECT(select(71, &set, NULL, NULL, NULL) == 1 && FD_ISSET(70, &set));
  EXPECT(eventfd_read(counter, &count) == 0 && count == 7);

  const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
  EXPECT(read(timer, &count, sizeof count) < 0 && errno == EAGAIN);
  EXPECT(timerfd_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL) == 0);
  EXPECT(poll(&(struct pollfd){timer, POLLIN}, 1, -1) == 1);
  EXPECT(read(timer, &count, sizeof count) == sizeof count && count == 1);
}

static void check_signals(void) {
  const int numbers[] = {SIGUSR1, SIGUSR2, SIGBUS, SIGSYS, SIGWINCH, SIGXFSZ, SIGRTMIN, SIGRTMAX};
  for (const int* each = numbers; each < numbers + sizeof numbers / sizeof *each; ++each) {
    sigset_t set = only(*each), seen;
    sigaction(*each, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, NULL);
    last.si_signo = 0;
    EXPECT(sigprocmask(SIG_SETMASK, &set, NULL) == 0);
    EXPECT(sigqueue(getpid(), *each, (union sigval){.sival_int = 0x1234}) == 0);
    EXPECT(last.si_signo == 0 && sigpending(&seen) == 0 && sigismember(&seen, *each));
    EXPECT(sigprocmask(SIG_UNBLOCK, &set, &seen) == 0 && sigismember(&seen, *each));
    EXPECT(last.si_signo == *each && last.si_code == SI_QUEUE);
    EXPECT(last.si_pid == getpid() && last.si_int == 0x1234);
  }

  timer_t timer;
  const sigset_t set = only(SIGUSR2);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR2};
  EXPECT(sigprocmask(SIG_BLOCK, &set, NULL) == 0 &&
         timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  EXPECT(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000}, NULL) == 0);
  EXPECT(sigwaitinfo(&set, &last) == SIGUSR2 && last.si_code == SI_TIMER);

  int signal;
  EXPECT(prctl(PR_SET_PDEATHSIG, SIGUSR1) == 0 && prctl(PR_GET_PDEATHSIG, &signal) == 0);
  EXPECT(signal == SIGUSR1);
}

static void check_limits(void) {
  uid_t real, effective, saved;
  memset(&real, 0xff, sizeof real);
  EXPECT(getresuid(&real, &effective, &saved) == 0 && real == getuid());

  struct rlimit limit;
  EXPECT(getrlimit(RLIMIT_STACK, &limit) == 0);
  limit.rlim_cur = 4 << 20;
  EXPECT(setrlimit(RLIMIT_STACK, &limit) == 0 && getrlimit(RLIMIT_STACK, &limit) == 0);
  EXPECT(limit.rlim_cur == 4 << 20);
  EXPECT(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur == sysconf(_SC_OPEN_MAX));
}

static void check_sockets(void) {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}}, from;
  socklen_t size = sizeof address;
  const int fd = socket(AF_INET, SOCK_DGRAM, 0);
  EXPECT(bind(fd, &address, size) == 0 && getsockname(fd, &address, &size) == 0);
  EXPECT(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_usec = 1000},
                    sizeof(struct timeval)) == 0);
  EXPECT(setsockopt(fd, SOL_SOCKET, SO_TIMESTAMP, &(int){1}, sizeof(int)) == 0);

  char text[8], control[128];
  struct iovec data = {text, sizeof text};
  struct msghdr message = {&from, sizeof from, &data, 1, control, sizeof control};
  EXPECT(recvmsg(fd, &message, 0) < 0 && errno == EAGAIN);
  int value;
  EXPECT(sendto(fd, "abc", 3, 0, &address, size) == 3 &&
         poll(&(struct pollfd){fd, POLLIN}, 1, -1) == 1);
  EXPECT(ioctl(fd, FIONREAD, &value) == 0 && value == 3);
  EXPECT(recvmsg(fd, &message, 0) == 3 && from.sin_family == AF_INET);
  const struct cmsghdr* header = CMSG_FIRSTHDR(&message);
  struct timeval arrived;
  EXPECT(header != NULL && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_TIMESTAMP);
  memcpy(&arrived, CMSG_DATA(header), sizeof arrived);
  EXPECT(llabs(time(NULL) - arrived.tv_sec) < 1000 && arrived.tv_usec < 1000000);

  struct ifreq request = {.ifr_name = "lo"};
  EXPECT(ioctl(fd, SIOCGIFHWADDR, &request) == 0 &&
         request.ifr_hwaddr.sa_family == ARPHRD_LOOPBACK);
  EXPECT(ioctl(fd, SIOCGIFADDR, &request) == 0 && request.ifr_addr.sa_family == AF_INET);

  const int stream = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  address.sin_port = 0;
  size = sizeof value;
  EXPECT(getpeername(stream, &from, &size) < 0 && errno == ENOTCONN);
  EXPECT(bind(stream, &address, sizeof address) == 0 && listen(stream, 1) == 0);
  EXPECT(accept(stream, NULL, NULL) < 0 && errno == EAGAIN);
  EXPECT(getsockopt(stream, SOL_SOCKET, SO_ACCEPTCONN, &value, &size) == 0 && value == 1);
  EXPECT(getsockopt(stream, SOL_SOCKET, SO_TYPE, &value, &size) == 0 && value == SOCK_STREAM);

  int ends[2];
  struct ucred peer;
  size = sizeof peer;
  EXPECT(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0);
  EXPECT(getsockopt(ends[0], SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == getpid());
}

static void check_child(void) {
  struct flock lock = {.l_type = F_WRLCK};
  int status;
  const int fd = open("new", O_RDWR);
  const sigset_t set = only(SIGCHLD);
  EXPECT(sigprocmask(SIG_SETMASK, &set, NULL) == 0 && signal(SIGUSR1, SIG_DFL) != SIG_ERR);
  const pid_t child = fork();
  if (child == 0) {
    EXPECT(fcntl(fd, F_SETLK, &lock) == 0 && raise(SIGSTOP) == 0);
    for (;;) pause();
  }
  EXPECT(waitpid(child, &status, WUNTRACED) == child && WSTOPSIG(status) == SIGSTOP);
  EXPECT(sigwaitinfo(&set, &last) == SIGCHLD && last.si_status == SIGSTOP && last.si_pid == child);
  EXPECT(fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type == F_WRLCK && lock.l_pid == child);
  EXPECT(kill(child, SIGCONT) == 0 && kill(child, SIGUSR1) == 0);
  EXPECT(waitid(P_PID, child, &last, WEXITED | WNOWAIT) == 0 && last.si_status == SIGUSR1);
  EXPECT(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGUSR1);

  struct signalfd_siginfo info;
  const sigset_t other = only(SIGUSR2);
  EXPECT(sigprocmask(SIG_BLOCK, &other, NULL) == 0 && raise(SIGUSR2) == 0);
  EXPECT(read(signalfd(-1, &other, SFD_NONBLOCK), &info, sizeof info) > 0 &&
         info.ssi_signo == SIGUSR2);
}

int main(void) {
  counter = eventfd(5, EFD_NONBLOCK);
  const int wish = getchar();
  check_input();
  check_files();
  check_descriptors();
  check_signals();
  check_sockets();
  if (wish == 'c') check_limits(), check_child(); /* No restore can undo these. */
  if (wish == 'b') signal(SIGBUS, SIG_DFL), raise(SIGBUS);
  return 0;
}
