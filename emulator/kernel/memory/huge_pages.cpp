#include <braid/emulator/kernel/memory/huge_pages.hpp>

#include <fcntl.h>

#include <braid/base/files.hpp>

namespace braid::runtime {
namespace {

constexpr std::uint64_t huge_page_size = 2 << 20;
constexpr std::uint64_t stretch_size = 256 << 10;
constexpr std::uint64_t first_window_size = 8 << 20;
constexpr std::uint64_t window_size = 32 << 20;

// Each costs a system call at every look, so only the latest mappings are followed.
constexpr std::size_t max_fills = 4;

void advise(Pages pages, int advice) {
  if (!pages.empty()) madvise(host_bytes(pages.start), pages.size(), advice);
}

bool is_resident(Address stretch) {
  std::array<unsigned char, stretch_size / page_size> resident{};
  return mincore(host_bytes(stretch), stretch_size, resident.data()) == 0 &&
         std::ranges::all_of(resident, [](unsigned char page) { return (page & 1) != 0; });
}

// A page that has only been read is resident too, but it is the kernel's one page of zeros. This
// takes longer to find out.
bool is_written(Address stretch) {
  constexpr std::uint64_t mapped_only_here = std::uint64_t{1} << 56;
  std::array<std::uint64_t, stretch_size / page_size> entries{};
  const auto offset = static_cast<off_t>((stretch + bridge_layout.on_host) / page_size * 8);
  const UniqueFd map(open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC));
  return pread(map.get(), entries.data(), sizeof entries, offset) > 0 &&
         std::ranges::all_of(entries, [](auto entry) { return (entry & mapped_only_here) != 0; });
}

}  // namespace

void HugePages::note_mapped(Pages pages, int protection) {
  if (pages.size() < smallest_mapping) return;
  advise(pages, MADV_NOHUGEPAGE);  // Some kernels give them unasked.
  if ((protection & PROT_WRITE) == 0) return;
  if (fills_.size() == max_fills) fills_.erase(fills_.begin());
  fills_.push_back({{}, pages});
}

void HugePages::note_unmapped(Pages pages) {
  std::erase_if(fills_, [&](const Fill& fill) { return !(fill.rest & pages).empty(); });
}

void HugePages::advance() {
  for (Fill& fill : fills_) advance(fill);
  std::erase_if(fills_, [](const Fill& fill) { return fill.rest.size() < huge_page_size; });
}

void HugePages::advance(Fill& fill) {
  const Address start = fill.rest.start;
  while (fill.rest.size() >= stretch_size && is_resident(fill.rest.start) &&
         is_written(fill.rest.start)) {
    const Address after_stretch = fill.rest.start + stretch_size;
    fill.rest.start = (after_stretch + huge_page_size - 1) / huge_page_size * huge_page_size;
  }
  if (fill.rest.start == start || fill.rest.empty()) return;

  // The guest may discard the last window, and then use it sparsely.
  advise(fill.window, MADV_NOHUGEPAGE);
  const std::uint64_t size = fill.window.empty() ? first_window_size : window_size;
  fill.window = fill.rest & Pages{fill.rest.start, fill.rest.start + size};
  fill.rest.start = fill.window.end;
  advise(fill.window, MADV_HUGEPAGE);
  granted_ += fill.window.size();
}

}  // namespace braid::runtime
