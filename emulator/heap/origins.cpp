#include <braid/emulator/heap/origins.hpp>

#include <braid/emulator/bridge/heap.h>
#include <braid/emulator/instrument/crashes.hpp>

namespace braid::runtime::heap {

Origin Origins::take() {
  const auto [pc, sp, fp, lr] = bridge_registers_after_return();
  Ring& ring = rings_[in_run_ ? 1 : 0];
  protocol::StackSample& sample = ring.samples[ring.taken % capacity];
  sample.registers = {pc, sp, fp, lr};
  sample.start = sp;
  sample.size = copy_stack(sample.bytes, sp);
  return {pc, ring.taken++, in_run_};
}

void Origins::recall(Origin origin, protocol::StackSample& sample) const {
  const Ring& ring = rings_[origin.in_run ? 1 : 0];
  if (origin.return_address != 0 && ring.taken - origin.sample <= capacity) {
    sample = ring.samples[origin.sample % capacity];
  } else {
    sample = {};
    sample.registers.pc = origin.return_address;
  }
}

}  // namespace braid::runtime::heap
