#include <braid/emulator/tracer/shadow_memory.hpp>

namespace braid::runtime::tracer {
namespace {

// 16 MiB. Pages beyond these are given back after a run.
constexpr std::size_t max_spare_pages = 1024;

}  // namespace

// The hints come from calloc, so a process that never traces never touches their pages.
ShadowMemory::ShadowMemory()
    : hints_(static_cast<std::uint8_t*>(std::calloc(trace_hint_count, 1))) {
  if (!hints_) throw std::bad_alloc();
}

void ShadowMemory::each_part(Address start, std::uint64_t size, auto visit) {
  const Address end = start + std::min(size, ~start);
  const auto within = [&](Address page_start, Page& page) {
    const Address from = std::max(start, page_start);
    const Address to = std::min(end, page_start + page_size);
    if (from < to) visit(from, std::span(page).subspan(from - page_start, to - from));
  };
  if (in_one_page(start, size)) [[likely]] {
    if (Page* page = find(start)) visit(start, std::span(*page).subspan(start % page_size, size));
    return;
  }
  if (size / page_size > pages_.size()) {
    for (const auto& [page_start, page] : pages_) within(page_start, *page);
    return;
  }
  for (Address at = page_floor(start); at < end && at >= page_floor(start); at += page_size) {
    if (Page* page = find(at)) within(at, *page);
  }
}

ShadowMemory::Recent ShadowMemory::look_up(Address start) const {
  const auto found = pages_.find(start);
  return {start, found != pages_.end() ? found->second.get() : nullptr};
}

ShadowMemory::Page* ShadowMemory::add_page(Address start) {
  if (spare_.empty()) spare_.push_back(std::make_unique<Page>());
  Page* page = (pages_[start] = std::move(spare_.back())).get();
  spare_.pop_back();
  recent_[start / page_size % recent_.size()] = {start, page};
  return page;
}

std::span<Cell> ShadowMemory::writable(Address start, std::uint64_t size) {
  Page* page = find(start);
  if (page == nullptr) page = add_page(page_floor(start));
  size = std::min(size, page_size - start % page_size);
  raise_hints(start, size);
  return std::span(*page).subspan(start % page_size, size);
}

bool ShadowMemory::any_symbolic(Address start, std::uint64_t size) {
  bool any = false;
  each_part(start, size,
            [&](Address, std::span<Cell> cells) { any = any || tracer::any_symbolic(cells); });
  return any;
}

void ShadowMemory::read_across_pages(Address start, std::span<Cell> cells) {
  for (Cell& cell : cells) cell = get(start++);
}

void ShadowMemory::clear_across_pages(Address start, std::uint64_t size) {
  each_part(start, size, [](Address, std::span<Cell> cells) { std::ranges::fill(cells, Cell{}); });
}

void ShadowMemory::copy(Address to, Address from, std::uint64_t size) {
  in_transit_.clear();
  each_part(from, size, [&](Address address, std::span<Cell> cells) {
    for (const Cell cell : cells) {
      if (cell.symbolic()) in_transit_.emplace_back(to + (address - from), cell);
      ++address;
    }
  });
  clear(to, size);
  for (const auto& [address, cell] : in_transit_) writable(address, 1)[0] = cell;
}

void ShadowMemory::clear() {
  for (auto& [start, page] : pages_) {
    hints_[hint_of(start - 1)] = 0;
    std::fill_n(&hints_[hint_of(start)], page_size / line_size, 0);
    if (spare_.size() == max_spare_pages) continue;
    page->fill({});
    spare_.push_back(std::move(page));
  }
  pages_.clear();
  recent_.fill({});
}

}  // namespace braid::runtime::tracer
