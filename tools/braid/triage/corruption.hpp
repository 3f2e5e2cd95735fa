// A write outside a heap block damages the allocator's records, and the program fails later, in
// whichever call of the allocator meets the damage. This finds the write behind such a crash.
#pragma once

#include <map>
#include <optional>

#include <braid/executors/qemu/examiner.hpp>

namespace braid {

class CorruptionFinder {
 public:
  CorruptionFinder(Examiner& examiner, const Target& target);

  // The input's bad write to the heap, if the crash goes away once the heap is checked and nothing
  // else could have caused it. Throws Stopped.
  [[nodiscard]] std::optional<Crash> cause_of(const Examination& run, ByteView input);

 private:
  [[nodiscard]] std::optional<Crash> only_bad_write(ByteView input, CodeLocation crash_site);

  Examiner& examiner_;
  bool can_check_;
  std::map<std::uint64_t, int> misses_;  // By group: the inputs in a row that have shown no cause.
};

}  // namespace braid
