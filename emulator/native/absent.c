/* Stands in for hand_over.c in the emulators of other CPUs. */
#include <braid/emulator/bridge/qemu_headers.h>

bool bridge_start_fast_translation(const uint16_t* counters G_GNUC_UNUSED,
                                   size_t count G_GNUC_UNUSED) {
  return false;
}

void bridge_forget_fast_jumps(uint64_t first G_GNUC_UNUSED, uint64_t last G_GNUC_UNUSED) {}

void bridge_warm_fragment(struct BridgeFragment fragment G_GNUC_UNUSED) {}
