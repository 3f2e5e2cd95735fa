/* Puts the guest's system calls in the host's terms, so that one runtime serves every CPU. */

#include "constants.h"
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
  bridge_convert_arguments(&call, bridge_host);
  int64_t result = runtime_syscall(&call);
  bridge_forget_protections();
#if TARGET_ABI_BITS == 32
  result = bridge_narrow_result(&call, result);
#endif
  return bridge_convert_result(&call, result, bridge_guest);
}

/* Copies between `data` and the first `size` bytes of the buffers of a readv. */
static void copy_vector(const struct BridgeSyscall* call, char* data, size_t size, bool gathers) {
  for (size_t index = 0, done = 0; index < call->args[2] && done < size; ++index) {
    abi_ulong part[2];
    if (copy_from_user(part, (abi_ulong)(call->args[1] + index * sizeof part), sizeof part)) return;
    const size_t length = MIN(size - done, tswapal(part[1]));
    gathers ? copy_from_user(data + done, tswapal(part[0]), (ssize_t)length)
            : copy_to_user(tswapal(part[0]), data + done, (ssize_t)length);
    done += length;
  }
}

/* QEMU converts what `read` gives from an eventfd and the like, but not what `readv` gives. */
static void convert_vector(const struct BridgeSyscall* call, size_t size) {
  const TargetFdDataFunc convert = fd_trans_host_to_target_data((int)call->args[0]);
  if (convert == NULL) return;
  g_autofree char* data = g_malloc0(size);
  copy_vector(call, data, size, true);
  convert(data, size);
  copy_vector(call, data, size, false);
}

int64_t bridge_pass_on(struct BridgeSyscall call) {
  bridge_convert_arguments(&call, bridge_guest);
#if TARGET_ABI_BITS == 32
  const int64_t result = bridge_pass_on_narrowed(call);
#else
  const int64_t result = braid_export_syscall(call.guest_number, call.args);
#endif
  if (call.number == __NR_readv && result > 0) convert_vector(&call, (size_t)result);
  return bridge_convert_result(&call, result, bridge_host);
}
