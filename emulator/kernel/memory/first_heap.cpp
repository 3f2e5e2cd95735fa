#include <braid/emulator/kernel/memory/first_heap.hpp>

#include <braid/emulator/bridge/programs.h>

namespace braid::runtime {
namespace {

constexpr std::uint64_t first_growth = 132 << 10;  // As glibc's malloc asks for.

}  // namespace

void FirstHeap::map_if_empty() {
  const Address start = bridge_program_break();
  if (start == bridge_heap_start() && bridge_find_free_range(start, first_growth) == start &&
      bridge_map_anonymous(start, first_growth)) {
    pages_ = {start, start + first_growth};
  }
}

// Once the guest has shrunk its heap to nothing, the pages are gone.
void FirstHeap::hand_over(Address wanted_break) const {
  if (!pages_.empty() && bridge_program_break() == pages_.start && wanted_break > pages_.start &&
      bridge_is_mapped(pages_.start)) {
    bridge_set_program_break(pages_.end);
  }
}

}  // namespace braid::runtime
