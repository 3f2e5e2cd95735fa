// Gives huge pages to large mappings that the guest is filling from their start.
//
// Parsers often allocate and clear as much as a length field says, and in small pages the faults
// would cost eight times the work that the run is charged. But a huge page that is touched only
// once wastes 2 MiB. So a mapping starts with small pages. Once a stretch of those is full, the
// window after it gets huge ones, and then another stretch of small ones has to be filled.
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

// Callers hold the MemoryLock.
class HugePages {
 public:
  static constexpr std::uint64_t smallest_mapping = 4 << 20;

  // For anonymous memory.
  void note_mapped(Pages pages, int protection);
  void note_unmapped(Pages pages);

  // Sees how far the guest has got.
  void advance();

  // The size of all the windows so far. It never falls.
  [[nodiscard]] std::uint64_t granted() const { return granted_; }

 private:
  struct Fill {
    Pages window;  // Empty at first.
    Pages rest;
  };

  void advance(Fill& fill);

  std::vector<Fill> fills_;
  std::uint64_t granted_ = 0;
};

}  // namespace braid::runtime
