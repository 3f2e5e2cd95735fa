#include <braid/emulator/snapshot/memory_snapshot.hpp>

#include <algorithm>
#include <utility>

namespace braid::runtime {
namespace {

// Past these, a new worker is cheaper. The first also keeps well within the kernel's limit on
// mappings.
constexpr std::size_t max_hot_pages = 16384;
constexpr std::size_t max_saved_pages = 4 * max_hot_pages;

// Hot pages are compared with their copies now and then, or always when there are many.
constexpr std::uint64_t restores_between_checks = 16;
constexpr std::size_t many_hot_pages = 512;
constexpr std::uint8_t checks_before_cooling = 8;

void protect_on_host(Pages pages, int protection) {
  if (!pages.empty()) mprotect(host_bytes(pages.start), pages.size(), protection);
}

bool writable(int protection) { return (protection & PROT_WRITE) != 0; }
bool executable(int protection) { return (protection & PROT_EXEC) != 0; }

// Gives the pages the protection that QEMU would. It protects a writable page whose code it has
// translated, and makes a region of it.
void stop_protecting(Pages pages) {
  for (const Region& region : guest_regions()) {
    if ((region & pages).empty()) continue;
    const bool open = writable(region.protection) && !bridge_holds_translated_code(region.start);
    const int closed = region.protection == PROT_NONE ? PROT_NONE : PROT_READ;
    protect_on_host(region & pages, open ? PROT_READ | PROT_WRITE : closed);
  }
}

}  // namespace

void MemorySnapshot::each_original(Pages pages, auto&& visit) const {
  if (pages.empty()) return;
  for (auto each = std::ranges::upper_bound(originals_, pages.start, {}, &Original::end);
       each != originals_.end() && each->start < pages.end; ++each) {
    visit(Original{{*each & pages, each->protection}, each->flags});
  }
}

void MemorySnapshot::each_in_place(Pages pages, auto&& visit) {
  aside_.each_gap(pages, [&](Pages gap) {
    each_original(gap, [&](const Original& piece) {
      if (watching_) visit(piece);
    });
  });
}

void MemorySnapshot::watch() {
  for (const Region& region : guest_regions()) {
    originals_.push_back({region, bridge_page_flags(region.start)});
    mapped_.insert(region);
    if (writable(region.protection)) protect_on_host(region, PROT_READ);
  }
  watching_ = true;
}

void MemorySnapshot::abandon() {
  if (!std::exchange(watching_, false)) return;
  for (const Region& region : guest_regions()) {
    if (writable(region.protection) && mapped_.first_gap(region).size() != region.size() &&
        !bridge_holds_translated_code(region.start)) {
      protect_on_host(region, PROT_READ | PROT_WRITE);
    }
  }
  stashes_.clear();
}

bool MemorySnapshot::make_writable(Pages pages) {
  if (!watching_) return false;
  const std::size_t before = hot_count_;
  hot_.each_gap(
      pages, [&](Pages cold) { each_in_place(cold, [&](const Original& piece) { heat(piece); }); });
  return hot_count_ != before;
}

// It stops at a page that the guest may not write, as the write will.
void MemorySnapshot::heat(const Original& cold) {
  Pages opened{cold.start, cold.start};
  while (opened.end < cold.end && writable(bridge_protection(opened.end))) {
    const Address address = std::exchange(opened.end, opened.end + page_size);
    if (++hot_count_ > max_hot_pages || pages_.size() > max_saved_pages) return abandon();
    Page& page = pages_[address];
    if (!page.saved) {
      page = {address, std::make_unique_for_overwrite<Contents>(), executable(cold.protection)};
      std::memcpy(page.saved->data(), host_bytes(address), page_size);
    }
    page.times_unchanged = 0;
    if (writable(cold.protection)) copied_back_.push_back(&page);
    // QEMU has to see the next write to translated code itself.
    if (bridge_holds_translated_code(address)) {
      protect_on_host({std::exchange(opened.start, opened.end), address}, PROT_READ | PROT_WRITE);
    }
  }
  protect_on_host(opened, PROT_READ | PROT_WRITE);
  hot_.insert({cold.start, opened.end});
}

void MemorySnapshot::protect_cold(Pages pages) const {
  hot_.each_gap(pages, [](Pages cold) { protect_on_host(cold, PROT_READ); });
}

// Returns false if the snapshot had to be abandoned.
bool MemorySnapshot::stash(const Original& piece, Stash::Leaves leaves) {
  if (!stashes_.emplace_back(piece).take(leaves)) {
    abandon();
    return false;
  }
  aside_.insert(piece);
  // QEMU changes the protection of such pages by itself.
  if (writable(piece.protection) && executable(piece.protection)) reprotected_.insert(piece);
  return true;
}

std::size_t MemorySnapshot::set_aside(Pages pages) {
  const std::size_t before = stashes_.size();
  each_in_place(pages, [&](const Original& piece) { stash(piece, Stash::Leaves::hole); });
  return watching_ ? stashes_.size() - before : 0;
}

void MemorySnapshot::put_back(std::size_t count) {
  for (; count > 0; --count) {
    if (!stashes_.back().give_back()) return abandon();
    aside_.erase(stashes_.back().pages());
    stashes_.pop_back();
  }
}

void MemorySnapshot::set_aside_contents(Pages pages) {
  each_in_place(pages, [&](const Original& piece) {
    if (stash(piece, Stash::Leaves::empty_mapping)) stop_protecting(piece);
  });
}

void MemorySnapshot::detach(Pages pages) {
  each_in_place(pages, [&](const Original& piece) {
    Stash taken(piece);
    const bool whole = taken.take(Stash::Leaves::empty_mapping);
    protect_on_host(piece, PROT_READ | PROT_WRITE);
    taken.copy_written_pages();
    stop_protecting(piece);
    stashes_.push_back(std::move(taken));
    aside_.insert(piece);
    reprotected_.insert(piece);
    if (!whole) abandon();
  });
}

void MemorySnapshot::note_mapped(Pages pages) {
  if (watching_) added_.insert(pages);
}

void MemorySnapshot::note_unmapped(Pages pages) {
  if (watching_) added_.erase(pages);
}

// A call that fails on its way has changed some of the pages, and nothing says which.
void MemorySnapshot::note_protected(Pages pages, int protection, Result result) {
  if (result == -EINVAL) return;
  each_in_place(pages, [&](const Original& piece) {
    if (failed(result)) return abandon();
    reprotected_.insert(piece);
    if (writable(protection)) protect_cold(piece);
  });
}

bool MemorySnapshot::restore(const PageSet& kept_code) {
  for (const Pages range : added_.ranges()) bridge_unmap(range.start, range.size());
  if (!std::ranges::all_of(stashes_, &Stash::give_back)) {
    abandon();
    return false;
  }
  stashes_.clear();
  for (const Pages range : reprotected_.ranges()) {
    each_original(range, [&](const Original& piece) { restore_protection(piece); });
    aside_.insert(range);
  }
  for (const Pages range : aside_.ranges()) {
    each_original(range, [&](const Original& piece) {
      if (executable(piece.protection)) {
        kept_code.each_gap(piece,
                           [](Pages code) { bridge_invalidate_code(code.start, code.size()); });
      }
      bridge_reset_page_flags(piece.start, piece.size(), piece.flags);
    });
  }
  for (PageSet* set : {&added_, &reprotected_, &aside_}) set->clear();

  if (++restores_ % restores_between_checks == 0 || copied_back_.size() > many_hot_pages) {
    std::erase_if(copied_back_, [&](Page* page) { return cools(*page); });
  }
  copy_back();
  return true;
}

// A piece that is not writable gets its contents back too, while it still can.
void MemorySnapshot::restore_protection(const Original& piece) {
  if (writable(piece.protection)) {
    protect_on_host(piece, PROT_READ | PROT_WRITE);
    return protect_cold(piece);
  }
  for (const Pages hot : hot_.within(piece)) {
    protect_on_host(hot, PROT_READ | PROT_WRITE);
    for (Address address = hot.start; address < hot.end; address += page_size) {
      Page& page = pages_[address];
      if (!cools(page)) std::memcpy(host_bytes(address), page.saved->data(), page_size);
    }
  }
  protect_on_host(piece, piece.protection == PROT_NONE ? PROT_NONE : PROT_READ);
}

bool MemorySnapshot::cools(Page& page) {
  const bool changed = std::memcmp(host_bytes(page.address), page.saved->data(), page_size) != 0;
  if (changed) page.times_unchanged = 0;
  if (changed || ++page.times_unchanged < checks_before_cooling) return false;
  const Pages just_this{page.address, page.address + page_size};
  hot_.erase(just_this);
  --hot_count_;
  protect_on_host(just_this, PROT_READ);
  return true;
}

void MemorySnapshot::copy_back() const {
  for (const Page* page : copied_back_) {
    std::uint8_t* const memory = host_bytes(page->address);
    if (page->executable) {
      if (std::memcmp(memory, page->saved->data(), page_size) == 0) continue;
      bridge_can_access(page->address, page_size, PROT_WRITE);  // Drops the page's translations.
    }
    // The compiler would expand a memcpy of this size into `rep movs`, which takes twice as long.
    std::memmove(memory, page->saved->data(), page_size);
  }
}

}  // namespace braid::runtime
