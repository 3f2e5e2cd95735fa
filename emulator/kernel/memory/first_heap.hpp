// Puts the pages of the heap's first growth into the snapshot.
//
// A program that has not called malloc by then grows its heap in every run, and mapping and
// unmapping those pages costs more than a short run. The guest has no pointer to them before it
// asks, and no overflow reaches them, because the heap starts far from the program's data.
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

class FirstHeap {
 public:
  // Before the snapshot.
  void map_if_empty();

  // Before brk. The call then has only to give or take the difference.
  void hand_over(Address wanted_break) const;

 private:
  Pages pages_;
};

}  // namespace braid::runtime
