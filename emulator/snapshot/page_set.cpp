#include <braid/emulator/snapshot/page_set.hpp>

#include <algorithm>

namespace braid::runtime {

void PageSet::insert(Pages pages) {
  if (pages.empty()) return;
  const auto first = std::ranges::lower_bound(ranges_, pages.start, {}, &Pages::end);
  const auto last = std::ranges::upper_bound(ranges_, pages.end, {}, &Pages::start);
  if (first != last) {
    pages = {std::min(pages.start, first->start), std::max(pages.end, std::prev(last)->end)};
  }
  ranges_.insert(ranges_.erase(first, last), pages);
}

void PageSet::erase(Pages pages) {
  if (pages.empty()) return;
  const auto first = std::ranges::upper_bound(ranges_, pages.start, {}, &Pages::end);
  const auto last = std::ranges::lower_bound(ranges_, pages.end, {}, &Pages::start);
  if (first == last) return;
  const Pages below{first->start, pages.start};
  const Pages above{pages.end, std::prev(last)->end};
  ranges_.erase(first, last);
  insert(below);
  insert(above);
}

Pages PageSet::first_gap(Pages pages) const {
  auto next = std::ranges::upper_bound(ranges_, pages.start, {}, &Pages::end);
  if (next != ranges_.end() && next->start <= pages.start) pages.start = (next++)->end;
  return {pages.start, next != ranges_.end() ? std::min(pages.end, next->start) : pages.end};
}

std::vector<Pages> PageSet::within(Pages pages) const {
  std::vector<Pages> parts;
  for (auto each = std::ranges::upper_bound(ranges_, pages.start, {}, &Pages::end);
       each != ranges_.end() && each->start < pages.end; ++each) {
    parts.push_back(*each & pages);
  }
  return parts;
}

}  // namespace braid::runtime
