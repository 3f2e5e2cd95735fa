/* Probes in translated code. Only a probed instruction costs anything. */

#include "probes.h"

#include "qemu_headers.h"

BRIDGE_HELPER(runtime_probe_reached, TCG_CALL_NO_WG, dh_typemask(ptr, 1));
BRIDGE_HELPER(runtime_panic_site_reached, TCG_CALL_NO_WG, dh_typemask(i64, 1));

/* Every instruction is tested, not only a block's first, as a function can fall into another. */
void bridge_gen_probe(uint64_t pc) {
  if (tcg_ctx->gen_tb->cflags & (CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC)) return;
  if (runtime_is_panic_site(pc)) {
    tcg_gen_call1(runtime_panic_site_reached, &runtime_panic_site_reached_info, NULL,
                  tcgv_i64_temp(tcg_constant_i64((int64_t)pc)));
  }
  const void* site = runtime_probe_site(pc);
  if (site == NULL) return;
  tcg_gen_call1(runtime_probe_reached, &runtime_probe_reached_info, NULL,
                tcgv_ptr_temp(tcg_constant_ptr(site)));
}

bool bridge_peek(void* buffer, uint64_t address, size_t size) {
  const int flags = address == (abi_ulong)address ? page_get_flags((abi_ulong)address) : 0;
  if (!(flags & PAGE_READ)) return false;
  if (flags & PAGE_ANON) {
    memcpy(buffer, bridge_host_address(address), size);
    return true;
  }
  /* A page past the end of a mapped file looks readable, but raises SIGBUS. */
  const struct iovec local = {buffer, size};
  const struct iovec remote = {bridge_host_address(address), size};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}
