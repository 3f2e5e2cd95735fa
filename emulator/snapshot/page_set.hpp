// A set of guest pages, held as ranges.
#pragma once

#include <vector>

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

// A run changes a handful of ranges, so a sorted vector beats a tree, and does not allocate.
class PageSet {
 public:
  void insert(Pages pages);
  void erase(Pages pages);
  void clear() { ranges_.clear(); }

  // The part of `pages` from the first that is not in the set up to the next that is.
  [[nodiscard]] Pages first_gap(Pages pages) const;

  // Calls visit(Pages) for each such part, in ascending order. That may change the set.
  void each_gap(Pages pages, auto&& visit) const {
    for (Pages gap = first_gap(pages); !gap.empty(); gap = first_gap({gap.end, pages.end})) {
      visit(gap);
    }
  }

  // The parts of `pages` that are in the set.
  [[nodiscard]] std::vector<Pages> within(Pages pages) const;

  // In ascending order. No two touch.
  [[nodiscard]] const std::vector<Pages>& ranges() const { return ranges_; }

 private:
  std::vector<Pages> ranges_;
};

}  // namespace braid::runtime
