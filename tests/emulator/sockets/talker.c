/* Usage: talker WORD... A server or a client on port 7007, or on the Unix socket "door". The words
 * choose its socket, how it waits, and what it does first. Each read that it makes is one command.
 * When something is not as it should be, it exits with the number of that line. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(claim) ((claim) ? (void)0 : _exit(__LINE__ % 250 + 1))

static char** words;
static int type = SOCK_STREAM;
static union {
  struct sockaddr any;
  struct sockaddr_in in;
  struct sockaddr_in6 in6;
  struct sockaddr_un un;
} place;
static socklen_t place_size;
static int state_file, nameless_file, pair[2], counter;
static int* shared;

static int asked(const char* word) {
  for (char** each = words; *each != NULL; ++each) {
    if (strcmp(*each, word) == 0) return 1;
  }
  return 0;
}

static void crash(void) { *(volatile int*)8 = 0; }

static void choose_place(void) {
  if (asked("datagram")) type = SOCK_DGRAM;
  if (asked("packets")) type = SOCK_SEQPACKET;
  place.in = (struct sockaddr_in){AF_INET, htons(7007)};
  place_size = sizeof place.in;
  if (asked("client")) place.in.sin_addr.s_addr = inet_addr("192.0.2.1");
  if (asked("ipv6")) {
    place.in6 = (struct sockaddr_in6){AF_INET6, htons(7007)};
    place_size = sizeof place.in6;
  }
  if (asked("unix")) {
    place.un = (struct sockaddr_un){AF_UNIX, "door"};
    place_size = sizeof place.un;
  }
}

static int open_port(int kind) {
  const int fd = socket(place.any.sa_family, kind, 0), on = 1;
  EXPECT(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0);
  if (place.any.sa_family == AF_INET) EXPECT(!setsockopt(fd, IPPROTO_IP, IP_PKTINFO, &on, 4));
  EXPECT(bind(fd, &place.any, place_size) == 0);
  if (asked("unix")) EXPECT(chmod("door", 0600) == 0);
  EXPECT(kind == SOCK_DGRAM || listen(fd, 5) == 0);
  return fd;
}

static void await(int fd) {
  if (asked("poll")) {
    while (poll(&(struct pollfd){fd, POLLIN, 0}, 1, asked("busy") ? 0 : 100) == 0) {
      if (asked("drowsy")) usleep(10000);
    }
  } else if (asked("epoll")) {
    const int set = epoll_create1(0);
    struct epoll_event event = {EPOLLIN | EPOLLET | EPOLLRDHUP};
    EXPECT(epoll_ctl(set, EPOLL_CTL_ADD, fd, &event) == 0 && epoll_wait(set, &event, 1, -1) == 1);
    close(set);
  }
}

static void check_interfaces(int fd) {
  struct ifaddrs* all;
  int found = 0;
  EXPECT(getifaddrs(&all) == 0);
  for (struct ifaddrs* each = all; each != NULL; each = each->ifa_next) {
    found += each->ifa_addr != NULL && each->ifa_addr->sa_family == AF_INET &&
             strcmp(each->ifa_name, "lo") == 0 && (each->ifa_flags & IFF_LOOPBACK) != 0 &&
             ((struct sockaddr_in*)each->ifa_addr)->sin_addr.s_addr == htonl(INADDR_LOOPBACK);
  }
  char name[IF_NAMESIZE];
  EXPECT(found == 1 && if_nametoindex("lo") == 1 && strcmp(if_indextoname(1, name), "lo") == 0);
  struct ifreq list[8];
  struct ifconf configuration = {sizeof list, {(void*)list}};
  EXPECT(ioctl(fd, SIOCGIFCONF, &configuration) == 0 && configuration.ifc_len == 2 * sizeof *list);
  EXPECT(ioctl(fd, SIOCGIFFLAGS, &list[1]) == 0 && (list[1].ifr_flags & IFF_BROADCAST) != 0);
}

/* The program reaches its own ports, and no others. */
static void check_own_connections(void) {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}}, seen, own;
  socklen_t size = sizeof address;
  char text[4];
  const int listener = socket(AF_INET, SOCK_STREAM, 0), caller = socket(AF_INET, SOCK_STREAM, 0);
  EXPECT(bind(listener, &address, size) == 0 && listen(listener, 1) == 0);
  EXPECT(getsockname(listener, &address, &size) == 0 && address.sin_port != 0);
  EXPECT(bind(socket(AF_INET, SOCK_STREAM, 0), &address, size) < 0 && errno == EADDRINUSE);
  EXPECT(connect(caller, &address, size) == 0 && getsockname(caller, &own, &size) == 0);
  const int called = accept(listener, &seen, &size);
  EXPECT(seen.sin_port == own.sin_port && write(caller, "own", 3) == 3 && close(caller) == 0);
  EXPECT(read(called, text, 4) == 3 && read(called, text, 4) == 0 && close(listener) == 0);
  EXPECT(connect(socket(AF_INET, SOCK_STREAM, 0), &address, size) < 0);

  const int receiver = socket(AF_INET, SOCK_DGRAM, 0);
  EXPECT(bind(receiver, &address, size) == 0);
  EXPECT(sendto(socket(AF_INET, SOCK_DGRAM, 0), "longer", 6, 0, &address, size) == 6);
  EXPECT(recv(receiver, text, 4, MSG_TRUNC) == 6 && memcmp(text, "long", 4) == 0);
}

static void check_socket(int fd) {
  struct sockaddr_in6 own;
  int value = 0;
  socklen_t size = sizeof own;
  EXPECT(getsockname(fd, &own, &size) == 0 && own.sin6_family == place.any.sa_family);
  EXPECT(asked("unix") || asked("client") || (size == place_size && own.sin6_port == htons(7007)));
  size = sizeof value;
  EXPECT(getsockopt(fd, SOL_SOCKET, SO_TYPE, &value, &size) == 0 && value == type);
  EXPECT(recv(fd, &value, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN);
  EXPECT(setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, size) == 0);
  EXPECT(getsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &value, &size) == 0 && value == 1);
  check_interfaces(fd);
  check_own_connections();
}

/* What start-up has made must be as it was then, whatever earlier runs did to it. */
static void use_state(void) {
  char text[8];
  eventfd_t count;
  if (lseek(state_file, 0, SEEK_CUR) != 3 || pread(state_file, text, 8, 0) != 3 || *shared != 1 ||
      recv(pair[1], text, 8, MSG_DONTWAIT) != 1 || eventfd_read(counter, &count) || count != 5) {
    abort();
  }
  if (lseek(nameless_file, 0, SEEK_END) != 0) abort();
  *shared = 2;
  EXPECT(write(nameless_file, "x", 1) == 1);
  rename("talker.pid", "talker.old");
  EXPECT(write(state_file, "more", 4) == 4 && write(pair[0], "xx", 2) == 2);
  EXPECT(eventfd_write(counter, 1) == 0);
}

static void make_state(void) {
  state_file = open("talker.pid", O_RDWR | O_CREAT | O_TRUNC, 0600);
  shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  nameless_file = fileno(tmpfile());
  counter = eventfd(5, EFD_NONBLOCK);
  EXPECT(write(state_file, "123", 3) == 3 && socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
  EXPECT(write(pair[0], "x", 1) == 1);
  *shared = 1;
}

/* It listens to nothing for a while, and does not sleep either. */
static void sulk(void) {
  struct pollfd nothing = {eventfd(0, 0), POLLIN, 0};
  for (int round = 0; round < 5; ++round) poll(&nothing, 1, 4500);
}

static void send_file(int fd) {
  const int file = open("letters", O_RDONLY);
  off_t position = 2;
  EXPECT(sendfile(fd, file, &position, 3) == 3 && position == 5);
  EXPECT(sendfile(fd, file, NULL, 100) == 8 && lseek(file, 0, SEEK_CUR) == 8);
}

/* The input goes through a pipe and an epoll set that were there before it was read. */
static int relay(const char* path) {
  int ends[2];
  char letter;
  struct epoll_event event = {EPOLLIN};
  const int set = epoll_create1(0);
  EXPECT(pipe(ends) == 0 && epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event) == 0);
  EXPECT(read(open(path, O_RDONLY), &letter, 1) == 1 && write(ends[1], &letter, 1) == 1);
  EXPECT(epoll_wait(set, &event, 1, -1) == 1 && read(ends[0], &letter, 1) == 1);
  return letter;
}

static ssize_t receive(int fd, struct msghdr* message) {
  if (!asked("batch")) return recvmsg(fd, message, asked("spin") ? MSG_DONTWAIT : 0);
  struct mmsghdr batch[2] = {{*message}, {*message}};
  EXPECT(recvmmsg(fd, batch, 2, MSG_WAITFORONE, NULL) == 1);
  *message = batch[0].msg_hdr;
  return batch[0].msg_len;
}

/* Each reply goes to whoever sent the command. */
static void* talk(void* argument) {
  const int fd = (int)(intptr_t)argument;
  for (int count = 1, logged_in = 0;; ++count) {
    char text[64] = {0}, control[128];
    struct sockaddr_storage from;
    struct iovec parts[] = {{text, 2}, {text + 2, sizeof text - 3}};
    struct msghdr message = {&from, sizeof from, parts, 2, control, sizeof control, 0};
    await(fd);
    ssize_t size;
    while ((size = receive(fd, &message)) < 0) {
      EXPECT(errno == EAGAIN);
    }
    if (size == 0 && type != SOCK_DGRAM) break;
    if (type == SOCK_DGRAM && place.any.sa_family == AF_INET && !asked("client")) {
      EXPECT(CMSG_FIRSTHDR(&message) != NULL && CMSG_FIRSTHDR(&message)->cmsg_type == IP_PKTINFO);
    }
    uint32_t number;
    memcpy(&number, text + 4, sizeof number);
    if (logged_in && number * 2654435761U == 0x600dcafe) crash();
    logged_in = strcmp(text, "login") == 0;
    if (strcmp(text, "count") == 0) exit(count);
    if (strcmp(text, "third") == 0 && count == 3) crash();
    if (strcmp(text, "facts") == 0) check_socket(fd);
    if (strcmp(text, "state") == 0) use_state();
    if (strcmp(text, "close") == 0) break;
    if (strcmp(text, "stuck") == 0) pause();
    if (strcmp(text, "later") == 0 && usleep(300000) == 0) crash();
    if (strcmp(text, "whole") == 0) exit((int)recv(fd, text, 10, MSG_WAITALL));
    if (strcmp(text, "atend") == 0 && recv(fd, text, 1, 0) == 0) crash();
    if (strcmp(text, "spill") == 0) recv(fd, malloc(4), 40, 0);
    if (strcmp(text, "bleed") == 0) send(fd, calloc(4, 1), 40, 0);
    if (strcmp(text, "sulk") == 0) sulk();
    if (strcmp(text, "nap") == 0) sleep(9);
    if (strcmp(text, "file") == 0) send_file(fd);
    EXPECT(sendto(fd, "ok\n", 3, 0, type == SOCK_DGRAM ? (void*)&from : NULL,
                  message.msg_namelen) == 3);
  }
  close(fd);
  return NULL;
}

static void serve(int listener) {
  for (pthread_t thread;;) {
    await(listener);
    const int fd = accept(listener, NULL, NULL);
    EXPECT(write(fd, "hello\n", 6) == 6);
    if (asked("rude")) {
      close(fd);
    } else if (asked("thread")) {
      EXPECT(pthread_create(&thread, NULL, talk, (void*)(intptr_t)fd) == 0);
    } else if (!asked("child")) {
      talk((void*)(intptr_t)fd);
    } else if (fork() == 0) {
      talk((void*)(intptr_t)fd);
      _exit(0);
    } else {
      close(fd);
    }
  }
}

static void* serve_in_thread(void* listener) {
  serve((int)(intptr_t)listener);
  return NULL;
}

int main(int argc, char** argv) {
  words = argv + 1;
  choose_place();
  if (asked("relay")) return relay(argv[argc - 1]);
  if (asked("session")) EXPECT(setsid() == getpid() && getsid(0) == getpid() && setsid() < 0);
  if (asked("state")) make_state();
  if (asked("client")) {
    const int fd = socket(place.any.sa_family, type, 0);
    EXPECT(connect(fd, &place.any, place_size) == 0 && write(fd, "hello\n", 6) == 6);
    talk((void*)(intptr_t)fd);
    return 77;
  }
  const int fd = open_port(type);
  if (asked("twin")) open_port(SOCK_STREAM);
  if (asked("second")) place.in.sin_port = htons(7008), open_port(type), choose_place();
  if (asked("log")) EXPECT(write(open(argv[argc - 1], O_WRONLY | O_APPEND), "up\n", 3) == 3);
  if (asked("jail") && getuid() == 0) {
    EXPECT(mkdir("jail", 0700) == 0 && creat("jail/own", 0600) > 0 && chroot("jail") == 0);
    EXPECT(chdir("/") == 0 && access("/../own", F_OK) == 0 && access("/etc", F_OK) < 0);
  }
  if (asked("jail")) EXPECT(setrlimit(RLIMIT_NPROC, &(struct rlimit){64, 64}) == 0);
  if (asked("daemon")) EXPECT(daemon(1, 0) == 0 && setuid(getuid() == 0 ? 1 : getuid()) == 0);
  if (asked("reader")) { /* It listens, but its input is a file. */
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, serve_in_thread, (void*)(intptr_t)fd) == 0);
    poll(&(struct pollfd){eventfd(0, 0), POLLIN, 0}, 1, 200);
    check_own_connections();
    return argv[argc - 1][0] == '/' ? getc(fopen(argv[argc - 1], "r")) : getchar();
  }
  for (int workers = asked("prefork") ? 2 : 0; workers > 0 && fork() != 0;) {
    if (--workers == 0) return wait(NULL) > 0;
  }
  type == SOCK_DGRAM ? (void)talk((void*)(intptr_t)fd) : serve(fd);
  return 0;
}
