#include <braid/emulator/kernel/memory/page_pool.hpp>

#include <sys/sysinfo.h>

#include <algorithm>
#include <span>

namespace braid::runtime {
namespace {

constexpr std::size_t max_kept_ranges = 32;
constexpr std::uint64_t max_kept_bytes = 64 << 20;

// Up to this size, clearing every page is cheaper than asking which have been touched.
constexpr std::uint64_t largest_cleared_whole = 32 << 10;
constexpr int most_stretches = 8;

// Pages that were never touched stay that way, because a resident page makes each later change of
// protection dearer. They may have to be discarded, since a page in swap is not resident either.
void clear_pages(Pages pages, bool has_swap) {
  std::array<unsigned char, PagePool::largest_kept / page_size> flags;
  const std::span resident = std::span(flags).first(pages.size() / page_size);
  if (pages.size() <= largest_cleared_whole ||
      mincore(host_bytes(pages.start), pages.size(), resident.data()) != 0) {
    std::memset(host_bytes(pages.start), 0, pages.size());
    return;
  }
  int stretches = 0;
  for (auto first = resident.begin(); first != resident.end();) {
    const bool touched = (*first & 1) != 0;
    const bool takes_rest = ++stretches == most_stretches;
    const auto end =
        takes_rest ? resident.end() : std::find_if(first, resident.end(), [&](unsigned char page) {
          return ((page & 1) != 0) != touched;
        });
    std::uint8_t* const start =
        host_bytes(pages.start) + (first - resident.begin()) * std::int64_t{page_size};
    const std::size_t size = static_cast<std::size_t>(end - first) * page_size;
    // Clearing a page is several times cheaper than having it made again.
    const auto used = static_cast<std::size_t>(
        std::count_if(first, end, [](unsigned char page) { return page & 1; }));
    first = end;
    if (used == 0 && !has_swap) continue;
    if (4 * used * page_size >= size || madvise(start, size, MADV_DONTNEED) != 0)
      std::memset(start, 0, size);
  }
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
    clear_pages(keepable, has_swap_);
    if (mprotect(host_bytes(keepable.start), keepable.size(), PROT_NONE) == 0) keep = keepable;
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

void PagePool::enable() {
  struct sysinfo machine{};
  has_swap_ = sysinfo(&machine) != 0 || machine.totalswap != 0;
  enabled_ = true;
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
