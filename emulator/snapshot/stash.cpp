#include <braid/emulator/snapshot/stash.hpp>

#include <fcntl.h>

#include <braid/base/files.hpp>

namespace braid::runtime {
namespace {

// The kernel moves a whole page table at once if both addresses have the same place in theirs.
constexpr std::size_t page_table_span = 2 << 20;

// From an entry of /proc/self/pagemap. Any other page is still its file's, or has never been used.
bool is_private_page(std::uint64_t entry) {
  constexpr std::uint64_t present_or_swapped = std::uint64_t{3} << 62;
  constexpr std::uint64_t of_file = std::uint64_t{1} << 61;
  return (entry & present_or_swapped) != 0 && (entry & of_file) == 0;
}

}  // namespace

Stash::Stash(Pages pages) : pages_(pages), room_(nullptr, {pages.size() + page_table_span}) {
  void* const room = mmap(nullptr, room_.get_deleter().size, PROT_NONE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return;
  room_.reset(static_cast<std::uint8_t*>(room));
  start_ = room_.get() + (pages.start - reinterpret_cast<std::uintptr_t>(room)) % page_table_span;
}

bool Stash::take(Leaves leaves) {
  return start_ != nullptr &&
         bridge_move_on_host(host_bytes(pages_.start), pages_.size(), start_, pages_.size(),
                             leaves == Leaves::hole ? 0 : MREMAP_DONTUNMAP);
}

bool Stash::give_back() {
  return bridge_move_on_host(start_, pages_.size(), host_bytes(pages_.start), pages_.size(), 0);
}

void Stash::copy_written_pages() const {
  if (start_ == nullptr) return;
  mprotect(start_, pages_.size(), PROT_READ);
  const UniqueFd map(open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC));
  std::array<std::uint64_t, page_table_span / page_size> entries{};
  bool known = false;
  for (std::size_t page = 0; page < pages_.size() / page_size; ++page) {
    const std::uint8_t* const from = start_ + page * page_size;
    if (page % entries.size() == 0) {
      const auto offset = reinterpret_cast<std::uintptr_t>(from) / page_size * sizeof entries[0];
      known = pread(map.get(), entries.data(), sizeof entries, static_cast<off_t>(offset)) > 0;
    }
    if (known && !is_private_page(entries[page % entries.size()])) continue;
    std::uint8_t* const to = host_bytes(pages_.start + page * page_size);
    if (known || std::memcmp(to, from, page_size) != 0) std::memcpy(to, from, page_size);
  }
}

}  // namespace braid::runtime
