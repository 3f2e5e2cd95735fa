#include <braid/emulator/snapshot/memory_snapshot.hpp>

#include <algorithm>
#include <utility>

namespace braid::runtime {
namespace {

// Past this, a new worker is cheaper. It also keeps well within the kernel's limit on mappings.
constexpr std::size_t max_hot_pages = 16384;

// Hot pages are compared with their copies now and then, or always when there are many.
constexpr std::uint64_t restores_between_checks = 16;
constexpr std::size_t many_hot_pages = 512;
constexpr std::uint8_t checks_before_cooling = 8;

void protect_on_host(Pages pages, int protection) {
  mprotect(host_bytes(pages.start), pages.size(), protection);
}

bool writable(int protection) { return (protection & PROT_WRITE) != 0; }
bool executable(int protection) { return (protection & PROT_EXEC) != 0; }

// QEMU protects a writable page whose code it has translated, and must see the next write itself.
void unprotect(Address page, int protection) {
  if (!executable(protection) || !bridge_holds_translated_code(page)) {
    protect_on_host({page, page + page_size}, PROT_READ | PROT_WRITE);
  }
}

}  // namespace

void MemorySnapshot::watch() {
  regions_ = guest_regions();
  for (const Region& region : regions_) {
    if (writable(region.protection)) protect_on_host(region, PROT_READ);
  }
  watching_ = true;
}

void MemorySnapshot::abandon() {
  if (!std::exchange(watching_, false)) return;
  for (const Region& region : guest_regions()) {
    if (!writable(region.protection) || regions_in(region).empty()) continue;
    // QEMU gives pages with translated code a region of their own.
    if (!bridge_holds_translated_code(region.start))
      protect_on_host(region, PROT_READ | PROT_WRITE);
  }
}

bool MemorySnapshot::make_writable(Address page) {
  if (!watching_) return false;
  const std::span<const Region> region = regions_in({page, page + page_size});
  if (region.empty() || !writable(region.front().protection)) return false;
  Page& record = save(page, region.front().protection);
  if (record.hot) return false;
  heat(record);
  unprotect(page, record.protection);
  if (hot_.size() > max_hot_pages) abandon();
  return true;
}

void MemorySnapshot::make_writable(Pages pages) {
  if (!watching_) return;
  for (const Region& region : regions_in(pages)) {
    const Pages both = region & pages;
    for (Address page = both.start; page < both.end && watching_; page += page_size) {
      make_writable(page);
    }
  }
}

void MemorySnapshot::disturb(Pages pages) {
  if (!watching_) return;
  for (const Region& region : regions_in(pages)) {
    const Pages both = region & pages;
    if (both.size() / page_size + pages_.size() > 2 * max_hot_pages) return abandon();
    for (Address page = both.start; page < both.end && watching_; page += page_size) {
      if (writable(region.protection)) {
        make_writable(page);
      } else {
        save(page, region.protection);
      }
    }
    disturbed_.insert(both);
  }
}

void MemorySnapshot::note_mapped(Pages pages) {
  if (watching_) added_.insert(pages);
}

void MemorySnapshot::note_unmapped(Pages pages) {
  if (watching_) added_.erase(pages);
}

bool MemorySnapshot::restore() {
  for (const Pages range : added_.ranges()) bridge_unmap(range.start, range.size());
  for (const Pages range : disturbed_.ranges()) {
    for (const Region& region : regions_in(range)) {
      if (rebuild({region & range, region.protection})) continue;
      abandon();
      return false;
    }
  }
  added_.clear();
  disturbed_.clear();
  if (++restores_ % restores_between_checks == 0 || hot_.size() > many_hot_pages) {
    cool_idle_pages();
  }
  copy_back();
  return true;
}

std::span<const Region> MemorySnapshot::regions_in(Pages pages) const {
  if (pages.empty()) return {};
  return {std::ranges::upper_bound(regions_, pages.start, {}, &Region::end),
          std::ranges::lower_bound(regions_, pages.end, {}, &Region::start)};
}

MemorySnapshot::Page& MemorySnapshot::save(Address address, int protection) {
  Page& page = pages_[address];
  if (page.saved) return page;
  page = {address, std::make_unique<Contents>(), protection};
  const Pages just_this{address, address + page_size};
  if (protection == PROT_NONE) protect_on_host(just_this, PROT_READ);
  std::memcpy(page.saved->data(), host_bytes(address), page_size);
  if (protection == PROT_NONE) protect_on_host(just_this, PROT_NONE);
  return page;
}

void MemorySnapshot::heat(Page& page) {
  page.hot = true;
  page.times_unchanged = 0;
  hot_.push_back(&page);
}

// As anonymous memory, whatever it was. A writable region's contents follow with the hot pages.
bool MemorySnapshot::rebuild(Region region) {
  if (!bridge_map_anonymous(region.start, region.size())) return false;
  if (!writable(region.protection)) {
    for (Address page = region.start; page < region.end; page += page_size) {
      std::memcpy(host_bytes(page), pages_[page].saved->data(), page_size);
    }
  }
  if (region.protection != (PROT_READ | PROT_WRITE)) {
    bridge_protect(region.start, region.size(), region.protection);
  }
  return true;
}

void MemorySnapshot::copy_back() {
  for (const Page* page : hot_) {
    std::uint8_t* const memory = host_bytes(page->address);
    if (executable(page->protection)) {
      if (std::memcmp(memory, page->saved->data(), page_size) == 0) continue;
      bridge_can_access(page->address, page_size, PROT_WRITE);  // Drops the page's translations.
    }
    std::memcpy(memory, page->saved->data(), page_size);
  }
}

void MemorySnapshot::cool_idle_pages() {
  std::erase_if(hot_, [](Page* page) {
    if (std::memcmp(host_bytes(page->address), page->saved->data(), page_size) != 0) {
      page->times_unchanged = 0;
    } else if (++page->times_unchanged >= checks_before_cooling) {
      page->hot = false;
      protect_on_host({page->address, page->address + page_size}, PROT_READ);
    }
    return !page->hot;
  });
}

}  // namespace braid::runtime
