/* The system calls of 32-bit guests: several generations of one call, offsets in two registers, and
 * arguments in memory. */

#include <braid/emulator/bridge/syscalls32.h>

#include <linux/net.h>

#include <braid/emulator/bridge/qemu_headers.h>

/* The first of the two arguments that hold the offset of pread64 and pwrite64. */
#ifdef TARGET_I386
enum { offset_pair = 3 };
#else
enum { offset_pair = 4 };
#endif

enum { mmap2_unit = 4096 };

#define SAME(guest, host) \
  case TARGET_NR_##guest: \
    return __NR_##host;
#define SUFFIXED(name, suffix) SAME(name##suffix, name)

int bridge_counterpart_of(int guest_number) {
  /* clang-format off */
  switch (guest_number) {
    SAME(_llseek, lseek) SAME(_newselect, select) SAME(mmap2, mmap) SAME(fstatat64, newfstatat)
    SAME(sigaction, rt_sigaction) SAME(sigprocmask, rt_sigprocmask) SAME(sigreturn, rt_sigreturn)
    SAME(sigsuspend, rt_sigsuspend) SAME(sigpending, rt_sigpending)

#ifdef TARGET_NR_ipc
    SAME(ipc, shmget) /* It stands for all of System V's calls, which containment refuses. */
#endif

    SUFFIXED(stat, 64) SUFFIXED(lstat, 64) SUFFIXED(fstat, 64) SUFFIXED(statfs, 64)
    SUFFIXED(fstatfs, 64) SUFFIXED(truncate, 64) SUFFIXED(ftruncate, 64) SUFFIXED(fcntl, 64)
    SUFFIXED(sendfile, 64) SUFFIXED(clock_gettime, 64)

#ifndef TARGET_MIPS /* Its ids and limits were never narrower. */
    SAME(ugetrlimit, getrlimit)
    SUFFIXED(chown, 32) SUFFIXED(lchown, 32) SUFFIXED(fchown, 32) SUFFIXED(getuid, 32)
    SUFFIXED(getgid, 32) SUFFIXED(geteuid, 32) SUFFIXED(getegid, 32) SUFFIXED(getresuid, 32)
    SUFFIXED(getresgid, 32) SUFFIXED(getgroups, 32) SUFFIXED(setuid, 32) SUFFIXED(setgid, 32)
    SUFFIXED(setreuid, 32) SUFFIXED(setregid, 32) SUFFIXED(setresuid, 32) SUFFIXED(setresgid, 32)
    SUFFIXED(setfsuid, 32) SUFFIXED(setfsgid, 32) SUFFIXED(setgroups, 32)
#endif

    SUFFIXED(clock_getres, _time64) SUFFIXED(clock_nanosleep, _time64) SUFFIXED(futex, _time64)
    SUFFIXED(utimensat, _time64) SUFFIXED(pselect6, _time64) SUFFIXED(ppoll, _time64)
    SUFFIXED(rt_sigtimedwait, _time64) SUFFIXED(recvmmsg, _time64)
    SUFFIXED(timer_settime, 64) SUFFIXED(timer_gettime, 64) SUFFIXED(timerfd_settime, 64)
    SUFFIXED(timerfd_gettime, 64)
#if defined(TARGET_ARM)
    SAME(arm_fadvise64_64, fadvise64) SAME(send, sendto) SAME(recv, recvfrom)
#elif defined(TARGET_I386)
    SAME(fadvise64_64, fadvise64) SAME(waitpid, wait4)
#elif defined(TARGET_MIPS)
    SAME(send, sendto) SAME(recv, recvfrom) SAME(waitpid, wait4)
#endif
    default: return -1;
  }
  /* clang-format on */
}

/* Replaces the call by the call `number`, whose `count` arguments are in memory at `address`. */
static bool unpack(struct BridgeSyscall* call, int number, uint64_t address, unsigned count) {
  abi_ulong words[ARRAY_SIZE(call->args)] = {0};
  if (copy_from_user(words, (abi_ulong)address, (ssize_t)(count * sizeof *words)) != 0) {
    return false;
  }
  call->guest_number = number;
  for (size_t index = 0; index < ARRAY_SIZE(words); ++index)
    call->args[index] = tswapal(words[index]);
  return true;
}

static bool unpack_socketcall(struct BridgeSyscall* call) {
  const uint64_t address = call->args[1];
  /* clang-format off */
  switch (call->args[0]) {
    case SYS_SOCKET:      return unpack(call, TARGET_NR_socket, address, 3);
    case SYS_BIND:        return unpack(call, TARGET_NR_bind, address, 3);
    case SYS_CONNECT:     return unpack(call, TARGET_NR_connect, address, 3);
    case SYS_GETSOCKNAME: return unpack(call, TARGET_NR_getsockname, address, 3);
    case SYS_GETPEERNAME: return unpack(call, TARGET_NR_getpeername, address, 3);
    case SYS_SENDTO:      return unpack(call, TARGET_NR_sendto, address, 6);
    case SYS_SENDMSG:     return unpack(call, TARGET_NR_sendmsg, address, 3);
    case SYS_RECV:        return unpack(call, TARGET_NR_recvfrom, address, 4);
    case SYS_RECVFROM:    return unpack(call, TARGET_NR_recvfrom, address, 6);
    case SYS_RECVMSG:     return unpack(call, TARGET_NR_recvmsg, address, 3);
    case SYS_SOCKETPAIR:  return unpack(call, TARGET_NR_socketpair, address, 4);
    case SYS_SEND:        return unpack(call, TARGET_NR_sendto, address, 4);
    case SYS_SETSOCKOPT:  return unpack(call, TARGET_NR_setsockopt, address, 5);
    case SYS_GETSOCKOPT:  return unpack(call, TARGET_NR_getsockopt, address, 5);
    case SYS_SHUTDOWN:    return unpack(call, TARGET_NR_shutdown, address, 2);
    case SYS_ACCEPT:      return unpack(call, TARGET_NR_accept4, address, 3);
    case SYS_ACCEPT4:     return unpack(call, TARGET_NR_accept4, address, 4);
    case SYS_LISTEN:      return unpack(call, TARGET_NR_listen, address, 2);
    case SYS_RECVMMSG:    return unpack(call, TARGET_NR_recvmmsg, address, 5);
    case SYS_SENDMMSG:    return unpack(call, TARGET_NR_sendmmsg, address, 4);
    default:              return true;
  }
  /* clang-format on */
}

bool bridge_widen_arguments(struct BridgeSyscall* call) {
  uint64_t* const args = call->args;
  switch (call->guest_number) {
    case TARGET_NR_socketcall:
      return unpack_socketcall(call);
#ifdef TARGET_MIPS
    case TARGET_NR_syscall: /* Its first argument is the number of the call to make. */
      call->guest_number = args[0] != TARGET_NR_syscall ? (int)args[0] : -1;
      memmove(args, args + 1, sizeof call->args - sizeof *args);
      args[5] = bridge_function_argument(6);
      return bridge_widen_arguments(call);
    case TARGET_NR_mmap:
      call->guest_number = TARGET_NR_mmap2;
      break;
#else
    case TARGET_NR_mmap:
      return unpack(call, TARGET_NR_mmap2, args[0], 6);
#endif
    case TARGET_NR_mmap2:
      args[5] *= mmap2_unit;
      break;
    case TARGET_NR_lseek:
      args[1] = (uint64_t)(int32_t)args[1];
      break;
    case TARGET_NR__llseek: /* Argument 3 stays the place for the result. */
      args[1] = args[1] << 32 | args[2];
      args[2] = args[4];
      break;
    case TARGET_NR_pread64:
      args[3] = target_offset64((uint32_t)args[offset_pair], (uint32_t)args[offset_pair + 1]);
      break;
    case TARGET_NR_preadv:
      args[3] |= args[4] << 32;
      break;
    default:
      break;
  }
  return true;
}

int64_t bridge_narrow_result(const struct BridgeSyscall* call, int64_t result) {
  if (call->number != __NR_lseek || result < 0) return result;
  if (call->narrow) return result > INT32_MAX ? -EOVERFLOW : result;
  return put_user_u64((uint64_t)result, (abi_ulong)call->args[3]);
}

/* A 64-bit kernel gives directory positions as 64-bit hashes, on which readdir fails in a program
 * without large-file support. This keeps the upper half, as a 32-bit kernel would. */
static void narrow_positions(uint64_t address, int64_t size) {
  char* const entries = g2h_untagged((abi_ulong)address);
  for (int64_t at = 0; at < size;) {
    struct target_dirent64* const entry = (struct target_dirent64*)(entries + at);
    const uint64_t position = tswap64((uint64_t)entry->d_off);
    if (position > INT32_MAX) entry->d_off = (abi_llong)tswap64(position >> 32);
    at += tswap16(entry->d_reclen);
  }
}

/* Undoes `narrow_positions`, for seekdir. */
static off_t widen_position(int fd, off_t position) {
  struct stat file;
  const bool hashed = fstat(fd, &file) == 0 && S_ISDIR(file.st_mode) && position <= INT32_MAX &&
                      position > 0 && lseek(fd, 0, SEEK_END) > INT32_MAX;
  return hashed ? position << 32 : position;
}

int64_t bridge_pass_on_narrowed(struct BridgeSyscall call) {
  uint64_t* const args = call.args;
  if (call.number == __NR_lseek) {
    const int fd = (int)args[0];
    const off_t wanted = (off_t)args[1];
    const bool absolute = args[2] == SEEK_SET;
    const off_t position = lseek(fd, absolute ? widen_position(fd, wanted) : wanted, (int)args[2]);
    if (position < 0) return get_errno(-1);
    return absolute ? wanted : position;
  }
  if (call.number == __NR_mmap) {
    if (args[5] % mmap2_unit != 0) return -EINVAL;
    args[5] /= mmap2_unit;
  }
  /* The other halves of split offsets are still in their places, and QEMU cuts each to 32 bits. */
  const abi_long result = (abi_long)braid_export_syscall(call.guest_number, args);
  if (call.number == __NR_getdents64) narrow_positions(args[1], result);
  return is_error(result) ? result : (int64_t)(abi_ulong)result;
}
