/* The layouts of the guest's structures, from QEMU's headers for its CPU. */

#include "qemu_headers.h"

const bool bridge_big_endian = TARGET_BIG_ENDIAN;

const struct BridgeStructures bridge_structures = {
    .last_signal = TARGET_NSIG,
    .narrow_id_size = sizeof(target_id),
    .lock_holder = offsetof(struct target_flock, l_pid),
    .wide_lock_holder = offsetof(struct target_flock64, l_pid),
    .narrow_infinity = (uint32_t)TARGET_RLIM_INFINITY,
};

bool bridge_aligns_pairs(void) { return regpairs_aligned(cpu_env(thread_cpu), 0) != 0; }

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
#define PUT(field, from) \
  stn_p(&out.field, sizeof out.field, (uint64_t)(typeof(out.field))status->from)

bool bridge_put_stat(uint64_t address, const struct stat* status, bool narrow) {
  if (narrow || TARGET_ABI_BITS == 64) return PUT_STAT(target_stat);
#if TARGET_ABI_BITS == 64
  g_assert_not_reached();
#elif defined(TARGET_ARM)
  return PUT_STAT(target_eabi_stat64, PUT(__st_ino, st_ino));
#elif defined(TARGET_STAT64_HAS_BROKEN_ST_INO)
  return PUT_STAT(target_stat64, PUT(__st_ino, st_ino));
#else
  return PUT_STAT(target_stat64);
#endif
}

bool bridge_get_epoll_event(uint64_t address, struct epoll_event* event) {
  struct target_epoll_event given;
  if (copy_from_user(&given, (abi_ulong)address, sizeof given) != 0) return false;
  *event = (struct epoll_event){tswap32(given.events), {.u64 = tswap64(given.data.u64)}};
  return true;
}

bool bridge_put_epoll_event(uint64_t address, size_t index, struct epoll_event event) {
  struct target_epoll_event out = {tswap32(event.events), {.u64 = tswap64(event.data.u64)}};
  return copy_to_user((abi_ulong)(address + index * sizeof out), &out, sizeof out) == 0;
}
