#include <braid/executors/qemu/runtime/page_pool.hpp>

namespace braid::runtime {
namespace {

constexpr std::size_t max_kept_ranges = 32;

// Parsers often allocate and clear as much as a length field says. In small pages, the faults would
// cost eight times the work that the run is charged.
void prefer_huge_pages(void* start, std::uint64_t size) {
  constexpr std::uint64_t smallest = 4 << 20;
  if (size >= smallest) madvise(start, size, MADV_HUGEPAGE);
}

}  // namespace

void* PagePool::map(Pages pages, int protection, int flags, int fd, off_t offset) {
  void* const start = host_bytes(pages.start);
  const bool anonymous = (flags & (MAP_ANONYMOUS | MAP_TYPE)) == (MAP_ANONYMOUS | MAP_PRIVATE);
  if (anonymous && pages.size() <= largest_kept && kept_.contains(pages) &&
      mprotect(start, pages.size(), protection) == 0) {
    kept_.erase(pages);
    return start;
  }
  release(pages);
  if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) == 0) {
    // The kernel may pass over a mere hint, and then addresses would not repeat.
    void* const exact =
        mmap(start, pages.size(), protection, flags | MAP_FIXED_NOREPLACE, fd, offset);
    if (exact != MAP_FAILED && anonymous && enabled_) prefer_huge_pages(exact, pages.size());
    if (exact != MAP_FAILED || errno != EEXIST) return exact;
  }
  return mmap(start, pages.size(), protection, flags, fd, offset);
}

int PagePool::unmap(Pages pages) {
  void* const start = host_bytes(pages.start);
  if (enabled_ && pages.size() <= largest_kept && kept_.ranges().size() < max_kept_ranges &&
      bridge_is_plain_memory(pages.start, pages.size())) {
    std::memset(start, 0, pages.size());
    if (mprotect(start, pages.size(), PROT_NONE) == 0) {
      kept_.insert(pages);
      return 0;
    }
  }
  kept_.erase(pages);
  return bridge_give_back(pages.start, pages.size());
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
