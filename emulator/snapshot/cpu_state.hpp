// The state that QEMU keeps for the guest: its registers, signal handlers and program break.
#pragma once

#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class CpuState final : public Subsystem {
  void snapshot() override { bridge_save_state(); }
  void start_run(Run& /*run*/) override { bridge_refuel(); }
  void restore(Restoration& /*restoration*/) override { bridge_restore_state(); }
};

}  // namespace braid::runtime
