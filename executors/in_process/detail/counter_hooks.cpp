// Where SanitizerCoverage counts edges: clang in each module's own counters, GCC through a call.
#include <braid/executors/in_process/detail/hooks.hpp>

extern "C" const char __executable_start;  // NOLINT(readability-identifier-naming)

namespace braid::detail::harness {
namespace {

// All of this is in use before any constructor of ours has run.
std::array<std::span<std::uint8_t>, 4096> regions;
std::size_t region_count = 0;
std::uint32_t counters = 0;

void add_region(std::span<std::uint8_t> region) {
  // A module announces itself once for each of its object files, unless the linker merges those.
  if (region_count > 0 && regions[region_count - 1].data() == region.data()) return;
  if (region_count == regions.size() ||
      region.size() >= max_counters - first_harness_edge - counters)
    return;
  regions[region_count++] = region;
  counters += static_cast<std::uint32_t>(region.size());
}

// GCC names blocks, not edges, so as in AFL an edge is a hash of two blocks.
constexpr int hash_bits = 16;
std::array<std::uint8_t, 1 << hash_bits> hashed_edges;
bool has_hashed_edges = false;
[[gnu::tls_model("initial-exec")]] thread_local std::size_t previous_block = 0;

void count_block(const char* address) {
  if (!has_hashed_edges) [[unlikely]] {
    has_hashed_edges = true;
    add_region(hashed_edges);
  }
  const auto offset = reinterpret_cast<std::uint64_t>(address) -
                      reinterpret_cast<std::uint64_t>(&__executable_start);
  const std::size_t block = offset * 0x9e37'79b9'7f4a'7c15 >> (64 - hash_bits);
  ++hashed_edges[block ^ previous_block];
  previous_block = block >> 1;
}

}  // namespace

std::uint32_t counter_count() { return counters; }

Drained drain_all_counters(std::span<EdgeHit> hits) {
  previous_block = 0;
  Drained all;
  std::uint32_t first_edge = first_harness_edge;
  for (const std::span<std::uint8_t> region : std::span(regions).first(region_count)) {
    if (region.size() > hits.size() - all.hits) break;
    const Drained drained = drain_counters(region, first_edge, hits.data() + all.hits);
    all = {all.hits + drained.hits, all.total + drained.total};
    first_edge += static_cast<std::uint32_t>(region.size());
  }
  return all;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void __sanitizer_cov_8bit_counters_init(std::uint8_t* begin, std::uint8_t* end) {
  add_region({begin, end});
}

void __sanitizer_cov_trace_pc() {
  count_block(static_cast<const char*>(__builtin_return_address(0)));
}

// -fsanitize=fuzzer-no-link uses these too.
void __sanitizer_cov_pcs_init(const std::uintptr_t* /*begin*/, const std::uintptr_t* /*end*/) {}
void __sanitizer_cov_trace_pc_indir(std::uintptr_t /*callee*/) {}
[[gnu::weak, gnu::tls_model("initial-exec")]] thread_local std::uintptr_t __sancov_lowest_stack;
}
// NOLINTEND(readability-identifier-naming)

}  // namespace braid::detail::harness
