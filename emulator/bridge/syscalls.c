/* Puts the guest's system calls in the host's terms, so that one runtime serves every CPU. */

#include "qemu_headers.h"
#include "syscalls32.h"

static const struct {
  const char* name;
  int on_host;
} calls[] = {
#define SYSCALL(name, on_host) [TARGET_NR_##name] = {#name, on_host},
#include <syscalls.inc>
#undef SYSCALL
};

const char* bridge_syscall_name(int guest_number) {
  return (size_t)guest_number < ARRAY_SIZE(calls) ? calls[guest_number].name : NULL;
}

/* -1 if the host has no call of the same name. */
static int namesake_of(int number) {
  return bridge_syscall_name(number) != NULL ? calls[number].on_host : -1;
}

/* ARM has O_DIRECT and O_DIRECTORY, and O_LARGEFILE and O_NOFOLLOW, the other way round. */
static uint64_t exchange_flags(uint64_t flags) {
  enum { low = 0140000, high = low << 2 };
  if (TARGET_O_DIRECTORY == O_DIRECTORY) return flags;
  return (flags & ~(uint64_t)(low | high)) | (flags & low) << 2 | (flags & high) >> 2;
}

/* This and `convert_result` are their own inverses, so they convert in both directions. */

static void convert_flags(int number, uint64_t args[6]) {
  if (number == __NR_open) args[1] = exchange_flags(args[1]);
  if (number == __NR_openat) args[2] = exchange_flags(args[2]);
}

static int64_t convert_result(const struct BridgeSyscall* call, int64_t result) {
  const bool gives_flags = call->number == __NR_fcntl && call->args[1] == F_GETFL && result >= 0;
  return gives_flags ? (int64_t)exchange_flags((uint64_t)result) : result;
}

int bridge_host_syscall(int guest_number) {
  const int namesake = namesake_of(guest_number);
#if TARGET_ABI_BITS == 32
  if (namesake < 0) return bridge_counterpart_of(guest_number);
#endif
  return namesake;
}

int64_t braid_hook_syscall(int number, const uint64_t args[6]) {
  struct BridgeSyscall call = {.guest_number = number};
  memcpy(call.args, args, sizeof call.args);
#if TARGET_ABI_BITS == 32
  if (!bridge_widen_arguments(&call)) return -EFAULT;
  call.narrow = namesake_of(call.guest_number) >= 0;
#endif
#ifdef TARGET_MIPS
  if (call.guest_number == TARGET_NR_cacheflush) return 0; /* QEMU sees code change by itself. */
#endif
  call.number = bridge_host_syscall(call.guest_number);
  convert_flags(call.number, call.args);
  const int64_t result = convert_result(&call, runtime_syscall(&call));
  bridge_forget_protections();
#if TARGET_ABI_BITS == 32
  return bridge_narrow_result(&call, result);
#else
  return result;
#endif
}

int64_t bridge_pass_on(struct BridgeSyscall call) {
  convert_flags(call.number, call.args);
#if TARGET_ABI_BITS == 32
  return convert_result(&call, bridge_pass_on_narrowed(call));
#else
  return convert_result(&call, braid_export_syscall(call.guest_number, call.args));
#endif
}

/* The guest's `stat` structures differ in layout, but have the same field names. */
#define PUT_STAT(type, ...)                                            \
  ({                                                                   \
    struct type out;                                                   \
    memset(&out, 0, sizeof out);                                       \
    PUT(st_dev, st_dev), PUT(st_ino, st_ino), PUT(st_nlink, st_nlink); \
    PUT(st_mode, st_mode), PUT(st_uid, st_uid), PUT(st_gid, st_gid);   \
    PUT(st_rdev, st_rdev), PUT(st_size, st_size);                      \
    PUT(st_blksize, st_blksize), PUT(st_blocks, st_blocks);            \
    PUT(target_st_atime, st_atim.tv_sec);                              \
    PUT(target_st_atime_nsec, st_atim.tv_nsec);                        \
    PUT(target_st_mtime, st_mtim.tv_sec);                              \
    PUT(target_st_mtime_nsec, st_mtim.tv_nsec);                        \
    PUT(target_st_ctime, st_ctim.tv_sec);                              \
    PUT(target_st_ctime_nsec, st_ctim.tv_nsec);                        \
    __VA_ARGS__;                                                       \
    copy_to_user((abi_ulong)address, &out, sizeof out) == 0;           \
  })
#define PUT(field, from) out.field = (typeof(out.field))status->from

bool bridge_put_stat(uint64_t address, const struct stat* status, bool narrow) {
  if (narrow || TARGET_ABI_BITS == 64) return PUT_STAT(target_stat);
#if TARGET_ABI_BITS == 64
  g_assert_not_reached();
#elif defined(TARGET_ARM)
  return PUT_STAT(target_eabi_stat64, PUT(__st_ino, st_ino));
#elif defined(TARGET_MIPS)
  return PUT_STAT(target_stat64);
#else
  return PUT_STAT(target_stat64, PUT(__st_ino, st_ino));
#endif
}
