#include <braid/emulator/snapshot/shared_memory.hpp>

#include <cinttypes>
#include <fstream>

#include <braid/base/path_text.hpp>

namespace braid::runtime {

// Most of a large mapping is never used, and reading a page would allocate it.
void SharedMemory::each_resident_page(const Mapping& mapping, auto&& visit) {
  Bytes resident(mapping.view.get_deleter().size / page_size);
  if (mincore(mapping.view.get(), resident.size() * page_size, resident.data()) != 0) return;
  for (std::size_t page = 0; page < resident.size(); ++page) {
    if ((resident[page] & 1) != 0) visit(page * page_size, mapping.view.get() + page * page_size);
  }
}

// A file outside the scratch directory is the user's own, and its changes are meant to last.
void SharedMemory::snapshot() {
  const std::vector<Region> regions = guest_regions();
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    if (line.find(" rw-s ") == std::string::npos || line.find('/') == std::string::npos ||
        std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR, &start, &end) != 2) {
      continue;
    }
    const std::string_view path = std::string_view(line).substr(line.find('/'));
    const bool is_file = is_under(path, config_.scratch.get());
    const auto holds_it = [&](const Region& region) {
      return region.contains(start - bridge_layout.on_host);
    };
    if ((!is_file && !path.starts_with("/dev/zero") && !path.starts_with("/memfd:")) ||
        std::ranges::none_of(regions, holds_it)) {
      continue;
    }
    void* const view = mremap(reinterpret_cast<void*>(start), 0, end - start, MREMAP_MAYMOVE);
    if (view == MAP_FAILED) continue;
    if (is_file) madvise(view, end - start, MADV_POPULATE_READ);
    mappings_.push_back({{static_cast<std::uint8_t*>(view), {end - start}}, {}});
    each_resident_page(mappings_.back(), [&](std::size_t offset, const std::uint8_t* page) {
      mappings_.back().pages[offset].assign(page, page + page_size);
    });
  }
}

void SharedMemory::start_run(Run& /*run*/) {
  static constexpr std::array<std::uint8_t, page_size> zeros{};
  for (const Mapping& mapping : mappings_) {
    each_resident_page(mapping, [&](std::size_t offset, std::uint8_t* page) {
      const auto saved = mapping.pages.find(offset);
      const std::uint8_t* wanted =
          saved != mapping.pages.end() ? saved->second.data() : zeros.data();
      if (std::memcmp(page, wanted, page_size) != 0) std::memcpy(page, wanted, page_size);
    });
  }
}

}  // namespace braid::runtime
