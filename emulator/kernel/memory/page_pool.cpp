#include <braid/emulator/kernel/memory/page_pool.hpp>

namespace braid::runtime {
namespace {

constexpr std::size_t max_kept_ranges = 32;
constexpr std::uint64_t max_kept_bytes = 64 << 20;

// A larger mapping is often touched only at its start, and clearing all of it would be dearer.
constexpr std::uint64_t largest_kept_whole = 256 << 10;

Pages worth_keeping(Pages pages) {
  if (pages.size() <= largest_kept_whole) return pages;
  std::array<unsigned char, PagePool::largest_kept / page_size> resident{};
  mincore(host_bytes(pages.start), pages.size(), resident.data());
  const auto touched = std::ranges::count_if(resident, [](unsigned char page) { return page & 1; });
  const auto touched_size = static_cast<std::uint64_t>(touched) * page_size;
  // Clearing a page is several times cheaper than having it made again.
  return 4 * touched_size >= pages.size() ? pages : Pages{pages.start, pages.start + touched_size};
}

}  // namespace

void* PagePool::map(Pages pages, int protection, int flags, int fd, off_t offset) {
  void* const start = host_bytes(pages.start);
  const bool anonymous = (flags & (MAP_ANONYMOUS | MAP_TYPE)) == (MAP_ANONYMOUS | MAP_PRIVATE);
  if (anonymous && pages.size() < largest_kept && reuse(pages, protection, flags)) return start;
  release(pages);
  if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) == 0) {
    // The kernel may pass over a mere hint, and then addresses would not repeat.
    void* const exact =
        mmap(start, pages.size(), protection, flags | MAP_FIXED_NOREPLACE, fd, offset);
    if (exact != MAP_FAILED || errno != EEXIST) return exact;
  }
  return mmap(start, pages.size(), protection, flags, fd, offset);
}

// What has not been kept of them is mapped first, as if it had been.
bool PagePool::reuse(Pages pages, int protection, int flags) {
  Pages gap = kept_.first_gap(pages);
  if (gap.size() == pages.size()) return false;
  const int placing = (flags & MAP_FIXED) != 0 ? 0 : MAP_FIXED_NOREPLACE;
  for (; !gap.empty(); gap = kept_.first_gap(pages)) {
    void* const start = host_bytes(gap.start);
    if (mmap(start, gap.size(), PROT_NONE, flags | placing, -1, 0) != start) return false;
    kept_.insert(gap);
  }
  if (mprotect(host_bytes(pages.start), pages.size(), protection) != 0) return false;
  kept_.erase(pages);
  return true;
}

int PagePool::unmap(Pages pages, Pages keepable) {
  Pages keep{pages.end, pages.end};
  if (enabled_ && !keepable.empty() && keepable.size() < largest_kept &&
      kept_.ranges().size() < max_kept_ranges && size() < max_kept_bytes &&
      bridge_is_plain_memory(keepable.start, keepable.size())) {
    const Pages worth = worth_keeping(keepable);
    std::memset(host_bytes(worth.start), 0, worth.size());
    if (mprotect(host_bytes(worth.start), worth.size(), PROT_NONE) == 0) keep = worth;
  }
  kept_.insert(keep);
  for (const Pages rest : {Pages{pages.start, keep.start}, Pages{keep.end, pages.end}}) {
    kept_.erase(rest);
    if (!rest.empty() && bridge_give_back(rest.start, rest.size()) != 0) return -1;
  }
  return 0;
}

std::uint64_t PagePool::size() const {
  std::uint64_t total = 0;
  for (const Pages kept : kept_.ranges()) total += kept.size();
  return total;
}

void PagePool::disable() {
  release({0, ~Address{0}});
  enabled_ = false;
}

void PagePool::release(Pages pages) {
  for (const Pages kept : kept_.ranges()) {
    const Pages both = kept & pages;
    if (!both.empty()) bridge_give_back(both.start, both.size());
  }
  kept_.erase(pages);
}

}  // namespace braid::runtime
