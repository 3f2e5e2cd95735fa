/* Operations on pipes, socket pairs, eventfds, timerfds, epoll sets and files. */

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <sys/uio.h>

#include "interpreter.h"

enum Kind {
  read_end = 1,
  write_end = 2,
  socket_end = 4,
  event = 8,
  timer = 16,
  epoll = 32,
  file = 64,
  readable = read_end | socket_end | event | timer | file,
  writable = write_end | socket_end | event | file,
  any_kind = readable | writable | epoll,
};

enum { first_fd = 3, end_fd = 18 };

/* Duplicates, and the two ends of a pipe or a pair, have the same object. */
static struct Descriptor {
  enum Kind kind;
  unsigned object;
} table[end_fd + 2];
static unsigned object_count;

/* The descriptors that each thread is waiting on, as bits. */
static volatile unsigned awaited[thread_count];

static const char* const names[] = {"old", "new", "other"};

static unsigned all_awaited(void) {
  unsigned all = 0;
  for (unsigned thread = 0; thread < thread_count; ++thread) all |= awaited[thread];
  return all;
}

/* Two threads that wait on one object would race. An epoll set may be watching any object. */
static bool is_contested(int fd) {
  for (int other = first_fd; other < COUNT(table); ++other) {
    if ((all_awaited() >> other & 1) == 0) continue;
    if (table[other].object == table[fd].object) return true;
    if (((table[other].kind | table[fd].kind) & epoll) != 0) return true;
  }
  return false;
}

/* POSIX does not say what closing a descriptor does to a call that is waiting on it. Closing a
 * socket with unread bytes leaves an error at its peer, which the snapshot does not keep. */
static bool must_stay_open(int fd) {
  int unread = 0;
  if (table[fd].kind == socket_end && !has_read_input) ioctl(fd, FIONREAD, &unread);
  return unread > 0 || (all_awaited() >> fd & 1) != 0;
}

/* An open descriptor of one of those kinds, or -1. `is_unfit` may be null. */
static int pick_fd(enum Kind kinds, bool (*is_unfit)(int)) {
  int fit[COUNT(table)];
  unsigned count = 0;
  for (int fd = first_fd; fd < COUNT(table); ++fd) {
    if ((table[fd].kind & kinds) != 0 && (is_unfit == NULL || !is_unfit(fd))) fit[count++] = fd;
  }
  return count > 0 ? fit[pick(count)] : -1;
}

static bool is_full(void) { return table[end_fd - 1].kind != 0 || table[end_fd].kind != 0; }

static void add(int fd, enum Kind kind) {
  if (result(fd) >= 0) table[fd] = (struct Descriptor){kind, ++object_count};
}

static void add_ends(int ends[2], enum Kind first, enum Kind second) {
  add(ends[0], first);
  table[result(ends[1])] = (struct Descriptor){second, object_count};
}

/* All these calls have the same values for the two flags. */
static int pick_flags(void) {
  const int flags = ONE_OF(0, 0, O_CLOEXEC, O_NONBLOCK);
  if (flags == O_NONBLOCK) say(" nonblocking");
  return flags;
}

static void make_descriptor(void) {
  if (is_full()) return;
  int ends[2];
  const int kind = ONE_OF(read_end, read_end, socket_end, socket_end, event, timer, epoll);
  const int flags = pick_flags();
  if (kind == read_end) {
    say(" pipe");
    if (pipe2(ends, flags) == 0) add_ends(ends, read_end, write_end);
  } else if (kind == socket_end) {
    const int type = ONE_OF(SOCK_STREAM, SOCK_STREAM, SOCK_DGRAM, SOCK_SEQPACKET);
    say(" socketpair of %s", type == SOCK_STREAM  ? "bytes"
                             : type == SOCK_DGRAM ? "datagrams"
                                                  : "packets");
    if (socketpair(AF_UNIX, type | flags, 0, ends) == 0) add_ends(ends, socket_end, socket_end);
  } else if (kind == event) {
    const int semaphore = ONE_OF(0, EFD_SEMAPHORE), count = pick(3);
    say(" eventfd %d semaphore %d", count, semaphore);
    add(eventfd(count, flags | semaphore), event);
  } else if (kind == timer) {
    say(" timerfd");
    add(timerfd_create(CLOCK_MONOTONIC, flags), timer);
  } else {
    say(" epoll_create");
    add(epoll_create1(flags & O_CLOEXEC), epoll);
  }
}

static void close_one(void) {
  const int fd = pick_fd(any_kind, must_stay_open);
  if (fd < 0) return;
  say(" close %d", fd);
  table[fd].kind = 0;
  result(close(fd));
}

/* The emulator knows a timer only by its first descriptor. */
static void duplicate(void) {
  const int fd = pick_fd(any_kind & ~timer, NULL);
  const int onto = pick(2) ? pick_fd(any_kind, must_stay_open) : -1;
  if (fd < 0 || is_full()) return;
  say(" dup %d onto %d", fd, onto);
  const int copy = result(onto >= 0 ? dup2(fd, onto)
                          : pick(2) ? dup(fd)
                                    : fcntl(fd, F_DUPFD_CLOEXEC, first_fd));
  if (copy >= 0) table[copy] = table[fd];
}

/* Their values depend on the CPU. */
static void say_flags(int flags) {
  say(" mode %d%s%s%s%s%s", flags & O_ACCMODE, flags & O_APPEND ? " append" : "",
      flags & O_CREAT ? " create" : "", flags & O_EXCL ? " exclusive" : "",
      flags & O_NONBLOCK ? " nonblocking" : "", flags & O_TRUNC ? " truncate" : "");
}

static void change_flags(void) {
  const int fd = pick_fd(any_kind, is_contested);
  if (fd < 0) return;
  const int flags = fcntl(fd, F_GETFL) & (O_ACCMODE | O_NONBLOCK | O_APPEND);
  say(" fcntl %d was %d", fd, fcntl(fd, F_GETFD));
  say_flags(flags);
  result(pick(2) ? fcntl(fd, F_SETFL, flags ^ O_NONBLOCK) : fcntl(fd, F_SETFD, pick(2)));
}

static unsigned hash_of(const unsigned char* bytes, size_t size) {
  unsigned hash = 0;
  while (size-- > 0) hash = hash * 31 + *bytes++;
  return hash % 10000;
}

static void read_some(void) {
  const int fd = pick_fd(readable, is_contested);
  if (fd < 0) return;
  unsigned char bytes[64];
  const bool is_counter = (table[fd].kind & (event | timer)) != 0;
  const size_t size = is_counter ? 8 : 1 + pick(sizeof bytes);
  const struct iovec parts[] = {{bytes, size / 2}, {bytes + size / 2, size - size / 2}};
  const int flags = table[fd].kind == socket_end ? ONE_OF(0, 0, MSG_PEEK, MSG_DONTWAIT) : 0;
  say(" read %d size %zu flags %d", fd, size, flags);
  awaited[self] = 1U << fd;
  const long got = result(flags != 0 ? recv(fd, bytes, size, flags)
                          : pick(2)  ? read(fd, bytes, size)
                                     : readv(fd, parts, 2));
  awaited[self] = 0;
  uint64_t count;
  memcpy(&count, bytes, sizeof count);
  if (got > 0 && is_counter) return say(" count %llu", (unsigned long long)count);
  if (got > 0) say(" hash %u", hash_of(bytes, got));
}

/* A program is too short for these to fill anything. */
static void write_some(void) {
  const int fd = pick_fd(writable, NULL);
  if (fd < 0) return;
  char bytes[48];
  const size_t size = 1 + pick(sizeof bytes);
  const unsigned first = pick(256);
  for (size_t index = 0; index < size; ++index) bytes[index] = first + index;
  const struct iovec parts[] = {{bytes, size / 2}, {bytes + size / 2, size - size / 2}};
  say(" write %d", fd);
  if (table[fd].kind == event) return (void)result(eventfd_write(fd, 1 + first % 3));
  if (table[fd].kind == socket_end && pick(2)) {
    return (void)result(send(fd, bytes, size, MSG_NOSIGNAL));
  }
  result(pick(2) ? write(fd, bytes, size) : writev(fd, parts, 2));
}

static void count_unread(void) {
  int count = 0;
  const int fd = pick_fd(read_end | socket_end, NULL);
  if (fd < 0) return;
  say(" FIONREAD %d", fd);
  result(ioctl(fd, FIONREAD, &count) < 0 ? -1 : count);
}

static void shut_down(void) {
  const int fd = pick_fd(socket_end, NULL);
  if (fd < 0 || pick(2)) return;
  say(" shutdown %d", fd);
  result(shutdown(fd, SHUT_WR));
}

static void set_timer(void) {
  const int fd = pick_fd(timer, NULL);
  if (fd < 0) return;
  const int ms = ONE_OF(0, brief_ms, brief_ms, long_ms);
  const bool absolute = ms != 0 && pick(2);
  struct itimerspec old = {0}, setting = {{ONE_OF(0, long_ms / 1000)}};
  setting.it_value = *timespec_of(ms, absolute ? CLOCK_MONOTONIC : relative);
  say(" timerfd_settime %d to %d", fd, ms);
  result(timerfd_settime(fd, absolute ? TFD_TIMER_ABSTIME : 0, &setting, &old));
  say(" was %d", roughly(old.it_value.tv_sec));
  outlast_brief_timers();
}

/* Waiting for several descriptors. */

static int pick_events(int fd) {
  if ((table[fd].kind & writable) == 0) return POLLIN;
  return table[fd].kind == write_end ? POLLOUT : ONE_OF(POLLIN, POLLIN, POLLIN, POLLIN | POLLOUT);
}

static unsigned pick_list(struct pollfd list[3]) {
  unsigned count = 0, bits = 0;
  for (unsigned wanted = 1 + pick(3); wanted > 0; --wanted) {
    const int fd = pick_fd(any_kind & ~file, is_contested);
    if (fd < 0) break;
    list[count] = (struct pollfd){fd, pick_events(fd)};
    say(" %d:%x", fd, list[count++].events);
    bits |= 1U << fd;
  }
  awaited[self] = bits;
  return count;
}

static long end_wait(long ready, int timeout) {
  awaited[self] = 0;
  if (result(ready) == 0) check_elapsed(timeout);
  return ready;
}

static void poll_some(void) {
  struct pollfd list[3];
  say(" poll");
  const unsigned count = pick_list(list);
  const int ms = pick_timeout();
  const int ready =
      pick(2) ? poll(list, count, ms) : ppoll(list, count, timespec_of(ms, relative), pick_mask());
  if (end_wait(ready, ms) <= 0) return;
  for (unsigned index = 0; index < count; ++index) say(" %x", list[index].revents);
}

static void select_some(void) {
  struct pollfd list[3];
  fd_set reads = {0}, writes = {0};
  say(" select");
  const unsigned count = pick_list(list);
  for (unsigned index = 0; index < count; ++index) {
    if ((list[index].events & POLLIN) != 0) FD_SET(list[index].fd, &reads);
    if ((list[index].events & POLLOUT) != 0) FD_SET(list[index].fd, &writes);
  }
  const int ms = pick_timeout();
  struct timeval time = {ms / 1000, ms % 1000 * 1000};
  const int ready = pick(2) ? select(COUNT(table), &reads, &writes, NULL, ms < 0 ? NULL : &time)
                            : pselect(COUNT(table), &reads, &writes, NULL,
                                      timespec_of(ms, relative), pick_mask());
  if (end_wait(ready, ms) >= 0) say(" %lx %lx", reads.fds_bits[0], writes.fds_bits[0]);
}

static void change_epoll(void) {
  const int set = pick_fd(epoll, NULL), fd = pick_fd(any_kind & ~epoll, NULL);
  if (set < 0 || fd < 0) return;
  const int change = ONE_OF(EPOLL_CTL_ADD, EPOLL_CTL_ADD, EPOLL_CTL_MOD, EPOLL_CTL_DEL);
  struct epoll_event wanted = {pick_events(fd), {.u64 = fd}};
  /* An edge that was reported before the snapshot would be reported once more after it. */
  wanted.events |= ONE_OF(0, 0, has_read_input ? EPOLLET : 0, EPOLLONESHOT);
  say(" epoll_ctl %d op %d %d:%x", set, change, fd, wanted.events);
  result(epoll_ctl(set, change, fd, &wanted));
}

/* The order of the events is not specified. */
static void wait_in_epoll(void) {
  const int set = pick_fd(epoll, is_contested);
  if (set < 0) return;
  struct epoll_event events[32];
  say(" epoll_wait %d", set);
  const int ms = pick_timeout();
  const sigset_t* mask = ms != 0 ? pick_mask() : NULL;
  awaited[self] = 1U << set;
  const int ready = end_wait(mask != NULL ? epoll_pwait(set, events, COUNT(events), ms, mask)
                                          : epoll_wait(set, events, COUNT(events), ms),
                             ms);
  unsigned by_fd[COUNT(table)] = {0};
  for (int index = 0; index < ready; ++index) by_fd[events[index].data.u64] |= events[index].events;
  for (int fd = 0; fd < COUNT(table); ++fd) {
    if (by_fd[fd] != 0) say(" %d:%x", fd, by_fd[fd]);
  }
}

/* Transfers that fill a pipe or a socket, or nearly. */

static struct {
  int fd;
  size_t size, piece;
  unsigned char sent[1 << 18], received[1 << 18];
} bulk;

static void* send_bulk(void* unused) {
  for (size_t done = 0; done < bulk.size; done += bulk.piece) {
    if (write(bulk.fd, bulk.sent + done, bulk.piece) != bulk.piece) break;
  }
  close(bulk.fd);
  return NULL;
}

/* With no second thread, all of it has to fit. */
static void transfer_bulk(void) {
  int ends[2];
  const bool is_pipe = pick(2), alone = pick(2);
  if ((is_pipe ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends)) != 0) abort();
  bulk.fd = ends[1];
  bulk.size = alone ? 1 << 16 : sizeof bulk.sent;
  bulk.piece = ONE_OF(2048, 8192, bulk.size);
  for (size_t at = 0; at < bulk.size; at += 1000) bulk.sent[at] = at / 1000 + object_count;
  say(" bulk pipe %d alone %d piece %zu", is_pipe, alone, bulk.piece);
  pthread_t sender;
  alone ? (void)send_bulk(NULL) : (void)(sender = start_thread(send_bulk, NULL));
  size_t done = 0;
  for (long got; (got = read(ends[0], bulk.received + done, bulk.size - done)) > 0;) done += got;
  if (!alone) pthread_join(sender, NULL);
  close(ends[0]);
  say(" = %zu same %d", done, memcmp(bulk.sent, bulk.received, done) == 0);
}

/* Files. Changing one would bring the snapshot forward, so the first part only reads. */

static void open_file(void) {
  if (is_full()) return;
  const char* name = names[pick(COUNT(names))];
  const int flags = ONE_OF(O_RDONLY, O_RDWR, O_RDWR | O_CREAT, O_RDWR | O_CREAT | O_EXCL,
                           O_WRONLY | O_CREAT | O_TRUNC, O_RDWR | O_CREAT | O_APPEND);
  say(" open %s", name);
  say_flags(has_read_input ? flags : O_RDONLY);
  add(open(name, has_read_input ? flags : O_RDONLY, 0666), file);
}

static void use_file(void) {
  struct stat status;
  const int fd = pick_fd(file, NULL), offset = pick(40), whence = pick(3);
  if (fd < 0) return;
  if (has_read_input && pick(3) == 0) {
    say(" ftruncate %d to %d", fd, offset);
    result(ftruncate(fd, offset));
  } else {
    say(" lseek %d by %d from %d", fd, offset - 8, whence);
    result(lseek(fd, offset - 8, whence));
  }
  if (fstat(fd, &status) == 0) say(" size %d", (int)status.st_size);
}

static void change_name(void) {
  if (!has_read_input) return;
  const char *name = names[pick(COUNT(names))], *other = names[pick(COUNT(names))];
  name == other ? say(" unlink %s", name) : say(" rename %s %s", name, other);
  result(name == other ? unlink(name) : rename(name, other));
}

const struct Operation descriptor_operations[] = {
    {make_descriptor, 14},
    {close_one, 4},
    {duplicate, 3},
    {change_flags, 2},
    {read_some, 10, by_worker},
    {write_some, 14},
    {count_unread, 1},
    {shut_down, 1},
    {set_timer, 3, by_director},
    {poll_some, 3, by_worker},
    {select_some, 3, by_worker},
    {change_epoll, 7},
    {wait_in_epoll, 5, by_worker},
    {transfer_bulk, 1, by_director},
    {open_file, 3},
    {use_file, 2},
    {change_name, 1},
    {0},
};

const struct Operation making_operations[] = {
    {make_descriptor, 8}, {duplicate, 1}, {write_some, 2}, {change_epoll, 8}, {0}};

const struct Operation using_operations[] = {
    {close_one, 2},
    {duplicate, 1},
    {change_flags, 4},
    {read_some, 10, by_worker},
    {write_some, 14},
    {set_timer, 2, by_director},
    {poll_some, 4, by_worker},
    {select_some, 4, by_worker},
    {change_epoll, 10},
    {wait_in_epoll, 10, by_worker},
    {0},
};
