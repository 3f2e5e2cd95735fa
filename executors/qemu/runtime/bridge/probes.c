/* Probes in translated code. Only a probed instruction costs anything. */

#include "probes.h"

#include "qemu_headers.h"

BRIDGE_HELPER(runtime_probe_reached, TCG_CALL_NO_WG, dh_typemask(ptr, 1));

/* Not only a block's first instruction: one function can fall through into another. */
bool bridge_gen_probes(void) {
  if (tcg_ctx->gen_tb->cflags & (CF_BRAID_CONCRETE | CF_BRAID_SYMBOLIC)) return false;
  bool changed = false;
  TCGOp* op = NULL;
  QTAILQ_FOREACH(op, &tcg_ctx->ops, link) {
    if (op->opc != INDEX_op_insn_start) continue;
    const void* site = runtime_probe_site(tcg_get_insn_start_param(op, 0));
    if (site == NULL) continue;
    tcg_ctx->emit_before_op = QTAILQ_NEXT(op, link);
    tcg_gen_call1(runtime_probe_reached, &runtime_probe_reached_info, NULL,
                  tcgv_ptr_temp(tcg_constant_ptr(site)));
    changed = true;
  }
  tcg_ctx->emit_before_op = NULL;
  return changed;
}

/* The linker puts this between QEMU and the tracer's pass. */
bool __real_braid_gen_symbolic_pass(void);
bool __wrap_braid_gen_symbolic_pass(void) {
  return bridge_gen_probes() || __real_braid_gen_symbolic_pass();
}

bool bridge_peek(void* buffer, uint64_t address, size_t size) {
  const int flags = guest_addr_valid_untagged(address) ? page_get_flags(address) : 0;
  if (!(flags & PAGE_READ)) return false;
  if (flags & PAGE_ANON) {
    memcpy(buffer, g2h_untagged(address), size);
    return true;
  }
  /* A page past the end of a mapped file looks readable, but raises SIGBUS. */
  const struct iovec local = {buffer, size};
  const struct iovec remote = {g2h_untagged(address), size};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}
