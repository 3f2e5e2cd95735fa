// Finds the places at which the fast translator is not worth starting.
//
// A stint is what it runs between taking the CPU and giving it back. Each costs as much as a dozen
// of TCG's blocks. So where stints keep ending at once in code for TCG, as in a loop with x87
// instructions, TCG gets the first block too. In that way it comes to have the whole loop.
#pragma once

#include <array>
#include <utility>

#include <braid/emulator/guest.hpp>

namespace braid::runtime::native {

class Stints {
 public:
  [[nodiscard]] bool are_futile_from(Address pc) {
    const Start& start = start_at(pc);
    return start.pc == pc && start.futile_in_a_row >= patience;
  }

  void note_stint(Address pc, int fuel_burnt, bool may_end_in_tcg) {
    Start& start = start_at(pc);
    const bool is_brief = may_end_in_tcg && fuel_burnt <= most_fuel_if_brief;
    if (start.pc == pc ? !is_brief : is_brief) start = {pc};
    brief_ = is_brief ? &start : nullptr;
  }

  void note_tcg_is_next() {
    if (Start* const start = std::exchange(brief_, nullptr)) ++start->futile_in_a_row;
  }

 private:
  static constexpr int most_fuel_if_brief = 8;
  static constexpr int patience = 32;

  struct Start {
    Address pc = 0;
    int futile_in_a_row = 0;
  };

  Start& start_at(Address pc) { return starts_[pc % starts_.size()]; }

  std::array<Start, 1021> starts_{};
  Start* brief_ = nullptr;  // Of the last stint, if that was brief.
};

}  // namespace braid::runtime::native
