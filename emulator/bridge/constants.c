/* A table for each kind of constant, filled from QEMU's headers for the guest's CPU. */

#include "constants.h"

#include "qemu_headers.h"

/* clang-format off */
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <socket.h>
/* clang-format on */

/* It is indexed by BridgeSide. */
typedef uint32_t Pair[2];

#define PAIR(guest, host) {(uint32_t)(guest), (uint32_t)(host)}
#define BOTH(name) PAIR(TARGET_##name, name)

/* clang-format off */

static Pair errors[] = {
#define E(name) PAIR(TARGET_##name, name),
#include <errnos.c.inc>
#undef E
};

#define MAKE_SIG_ENTRY(name) PAIR(TARGET_##name, name),
static Pair signals[] = {MAKE_SIGNAL_LIST};
#undef MAKE_SIG_ENTRY

#define MAKE_SIG_ENTRY(name) PAIR(1U << (TARGET_##name - 1), 1U << ((name) - 1)),
static Pair signal_bits[] = {MAKE_SIGNAL_LIST};
#undef MAKE_SIG_ENTRY

/* QEMU's headers lack these. */
#ifdef TARGET_MIPS
static Pair signal_codes[] = {PAIR(-2, SI_ASYNCIO), PAIR(-3, SI_TIMER), PAIR(-4, SI_MESGQ)};
#else
static Pair signal_codes[] = {BOTH(SI_TIMER)};
#endif

static Pair mask_changes[] = {BOTH(SIG_BLOCK), BOTH(SIG_UNBLOCK), BOTH(SIG_SETMASK)};

/* glibc defines O_LARGEFILE as 0 on the host, and O_SYNC has the bit of O_DSYNC too. */
static Pair open_flags[] = {
    BOTH(O_APPEND), BOTH(O_CLOEXEC), BOTH(O_CREAT), BOTH(O_DIRECT), BOTH(O_DIRECTORY),
    BOTH(O_DSYNC), BOTH(O_EXCL), BOTH(O_NOATIME), BOTH(O_NOCTTY), BOTH(O_NOFOLLOW),
    BOTH(O_NONBLOCK), BOTH(O_PATH), BOTH(O_TRUNC), BOTH(FASYNC),
    PAIR(TARGET_O_LARGEFILE, 0100000), PAIR(TARGET___O_SYNC, O_SYNC & ~O_DSYNC),
    PAIR(TARGET___O_TMPFILE, O_TMPFILE & ~O_DIRECTORY)};

/* The host has no need of the wide locks, so they have the numbers that most CPUs give them. */
static Pair fcntl_commands[] = {
    BOTH(F_GETLK), BOTH(F_SETLK), BOTH(F_SETLKW), BOTH(F_GETOWN), BOTH(F_SETOWN),
    PAIR(TARGET_F_GETLK64, 12), PAIR(TARGET_F_SETLK64, 13), PAIR(TARGET_F_SETLKW64, 14)};

/* Those that the runtime looks at. The requests on interfaces are the same everywhere. */
static Pair ioctl_requests[] = {
    BOTH(FIOGETOWN), BOTH(FIONBIO), BOTH(FIONREAD), BOTH(SIOCATMARK), BOTH(SIOCGPGRP),
    BOTH(TCGETS), BOTH(TIOCGPGRP), BOTH(TIOCGWINSZ), BOTH(TIOCOUTQ), BOTH(TIOCSCTTY)};

static Pair map_flags[] = {
    BOTH(MAP_ANONYMOUS), BOTH(MAP_DENYWRITE), BOTH(MAP_EXECUTABLE), BOTH(MAP_GROWSDOWN),
    BOTH(MAP_HUGETLB), BOTH(MAP_LOCKED), BOTH(MAP_NONBLOCK), BOTH(MAP_NORESERVE),
    BOTH(MAP_POPULATE), BOTH(MAP_STACK)};

static Pair resources[] = {
    BOTH(RLIMIT_AS), BOTH(RLIMIT_MEMLOCK), BOTH(RLIMIT_NOFILE), BOTH(RLIMIT_NPROC), BOTH(RLIMIT_RSS)};

static Pair socket_types[] = {BOTH(SOCK_DGRAM), BOTH(SOCK_STREAM)};
static Pair socket_flags[] = {BOTH(SOCK_CLOEXEC), BOTH(SOCK_NONBLOCK)};
static Pair socket_levels[] = {BOTH(SOL_SOCKET)};

static Pair socket_options[] = {
    BOTH(SO_ACCEPTCONN), BOTH(SO_BROADCAST), BOTH(SO_DOMAIN), BOTH(SO_DONTROUTE), BOTH(SO_ERROR),
    BOTH(SO_KEEPALIVE), BOTH(SO_LINGER), BOTH(SO_OOBINLINE), BOTH(SO_PASSCRED), BOTH(SO_PEERCRED),
    BOTH(SO_PEERSEC), BOTH(SO_PROTOCOL), BOTH(SO_RCVBUF), BOTH(SO_RCVLOWAT), BOTH(SO_RCVTIMEO),
    BOTH(SO_REUSEADDR), BOTH(SO_REUSEPORT), BOTH(SO_SNDBUF), BOTH(SO_SNDBUFFORCE),
    BOTH(SO_SNDLOWAT), BOTH(SO_SNDTIMEO), BOTH(SO_TYPE)};

#define VALUES(name) [bridge_##name] = {name, ARRAY_SIZE(name), false}
#define FLAGS(name) [bridge_##name] = {name, ARRAY_SIZE(name), true}

static struct Table {
  Pair* pairs;
  size_t count;
  bool has_flags; /* Each bit of a value is converted by itself. */
} tables[] = {
    VALUES(errors), VALUES(signals), FLAGS(signal_bits), VALUES(signal_codes), VALUES(mask_changes),
    FLAGS(open_flags), VALUES(fcntl_commands), VALUES(ioctl_requests), FLAGS(map_flags),
    VALUES(resources), VALUES(socket_types), FLAGS(socket_flags), VALUES(socket_levels),
    VALUES(socket_options)};

/* clang-format on */

/* This empties all of x86's tables. */
__attribute__((constructor)) static void keep_differences(void) {
  for (struct Table* table = tables; table < tables + ARRAY_SIZE(tables); ++table) {
    size_t kept = 0;
    for (Pair* pair = table->pairs; pair < table->pairs + table->count; ++pair) {
      if ((*pair)[bridge_guest] == (*pair)[bridge_host]) continue;
      memmove(table->pairs[kept++], *pair, sizeof *pair);
    }
    table->count = kept;
  }
}

/* Null unless that side has a constant with this value. */
static const uint32_t* find_pair(const struct Table* table, enum BridgeSide side, uint32_t value) {
  for (size_t index = 0; index < table->count; ++index) {
    if (table->pairs[index][side] == value) return table->pairs[index];
  }
  return NULL;
}

/* A value that is not in the table stays as it is, unless it would mean something on the other
 * side. It then takes the place that the chain of constants from there has left free. */
static uint32_t convert_one(const struct Table* table, uint32_t value, enum BridgeSide to) {
  const enum BridgeSide from = to == bridge_host ? bridge_guest : bridge_host;
  const uint32_t* pair = find_pair(table, from, value);
  if (pair != NULL) return pair[to];
  while ((pair = find_pair(table, to, value)) != NULL) value = pair[from];
  return value;
}

static uint32_t convert(enum BridgeConstants kind, uint32_t value, enum BridgeSide to) {
  const struct Table* table = &tables[kind];
  if (table->count == 0) return value;
  if (!table->has_flags) return convert_one(table, value, to);
  uint32_t flags = 0;
  for (uint32_t rest = value; rest != 0; rest &= rest - 1) {
    flags |= convert_one(table, rest & -rest, to);
  }
  return flags;
}

int bridge_for_host(enum BridgeConstants kind, int value) {
  return (int)convert(kind, (uint32_t)value, bridge_host);
}

int bridge_for_guest(enum BridgeConstants kind, int value) {
  return (int)convert(kind, (uint32_t)value, bridge_guest);
}

/* Only these bits of the argument belong to the constant. */
static void convert_bits(uint64_t* argument, uint32_t bits, enum BridgeConstants kind,
                         enum BridgeSide to) {
  *argument = (*argument & ~(uint64_t)bits) | convert(kind, (uint32_t)*argument & bits, to);
}

void bridge_convert_arguments(struct BridgeSyscall* call, enum BridgeSide to) {
  uint64_t* const args = call->args;
#define CONVERT(index, kind) convert_bits(&args[index], UINT32_MAX, bridge_##kind, to)
  switch (call->number) {
    case __NR_epoll_create1:
    case __NR_inotify_init1:
      return CONVERT(0, open_flags);
    case __NR_open:
    case __NR_pipe2:
    case __NR_eventfd2:
    case __NR_timerfd_create:
    case __NR_pidfd_open:
      return CONVERT(1, open_flags);
    case __NR_openat:
    case __NR_dup3:
      return CONVERT(2, open_flags);
    case __NR_signalfd4:
      return CONVERT(3, open_flags);
    case __NR_fcntl:
      if (args[1] == F_SETFL) CONVERT(2, open_flags);
      return CONVERT(1, fcntl_commands);
    case __NR_ioctl:
      return CONVERT(1, ioctl_requests);
    case __NR_mmap:
      return CONVERT(3, map_flags);
    case __NR_getrlimit:
    case __NR_setrlimit:
      return CONVERT(0, resources);
    case __NR_prlimit64:
      return CONVERT(1, resources);

    case __NR_rt_sigaction:
      return CONVERT(0, signals);
    case __NR_kill:
    case __NR_tkill:
    case __NR_rt_sigqueueinfo:
    case __NR_pidfd_send_signal:
      return CONVERT(1, signals);
    case __NR_tgkill:
    case __NR_rt_tgsigqueueinfo:
      return CONVERT(2, signals);
    case __NR_prctl:
      if (args[0] == PR_SET_PDEATHSIG) CONVERT(1, signals);
      return;
    case __NR_rt_sigprocmask:
      return CONVERT(0, mask_changes);

    case __NR_socket:
    case __NR_socketpair:
      convert_bits(&args[1], TARGET_SOCK_TYPE_MASK, bridge_socket_types, to);
      return CONVERT(1, socket_flags);
    case __NR_accept4:
      return CONVERT(3, socket_flags);
    case __NR_getsockopt:
    case __NR_setsockopt:
      // NOLINTNEXTLINE(bugprone-branch-clone): the two differ on MIPS.
      if (args[1] == (to == bridge_host ? TARGET_SOL_SOCKET : SOL_SOCKET)) {
        CONVERT(2, socket_options);
      }
      return CONVERT(1, socket_levels);
    default:
      return;
  }
#undef CONVERT
}

int64_t bridge_convert_result(const struct BridgeSyscall* call, int64_t result,
                              enum BridgeSide to) {
  if (result < 0) {
    return result > -4096 ? -(int64_t)convert(bridge_errors, (uint32_t)-result, to) : result;
  }
  if (call->number == __NR_fcntl && call->args[1] == F_GETFL) {
    return convert(bridge_open_flags, (uint32_t)result, to);
  }
  if (call->number == __NR_rt_sigtimedwait) return convert(bridge_signals, (uint32_t)result, to);
  return result;
}
