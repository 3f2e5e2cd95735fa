#include <braid/emulator/heap/allocator.hpp>

#include <sys/sysinfo.h>

namespace braid::runtime::heap {
namespace {

constexpr std::uint64_t least_alignment = 16;
constexpr std::uint64_t margin = 32;  // Poisoned bytes on each side of a block, at least.
constexpr std::uint64_t least_large_chunk = 256 << 10;
constexpr std::uint64_t least_grown_in_place = 4 << 10;
constexpr std::uint64_t reach_of_overflow = 1 << 20;

// Spare pages are mapped before the snapshot, because restoring them is far cheaper than mapping
// them in every run.
constexpr std::uint64_t spare_at_snapshot = 8 << 20;
constexpr std::uint64_t growth_step = 256 << 10;

// The arena is the address range of all blocks. It is clear of the program and its mappings.
Pages arena() {
  if (bridge_word_size == 8) return {0x3800'0000'0000, 0x3830'0000'0000};
  constexpr Pages high = {0x9000'0000, 0xf000'0000};
  return bridge_layout.end >= high.end ? high : Pages{0x4f00'0000, 0x7f00'0000};
}

Address start_of_large_chunks() { return arena().start + arena().size() / 3; }

// The C library refuses half the address space, and the kernel more than the machine has.
std::uint64_t largest_native_block() {
  static const std::uint64_t largest = [] {
    struct sysinfo machine{};
    sysinfo(&machine);
    return std::min<std::uint64_t>((machine.totalram + machine.totalswap) * machine.mem_unit,
                                   bridge_word_size == 8 ? INT64_MAX : INT32_MAX);
  }();
  return largest;
}

std::uint64_t rounded_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

std::uint64_t footprint(std::uint64_t size) { return size + 2 * margin; }

Pages pages_of(const Chunk& large) {
  return Pages::covering(large.block - margin, footprint(large.size));
}

bool map(Pages pages) {
  return pages.empty() || (bridge_find_free_range(pages.start, pages.size()) == pages.start &&
                           bridge_map_anonymous(pages.start, pages.size()));
}

// The distance from a block to an address. A freed block gets a penalty, so a nearby live one wins.
std::uint64_t remoteness(const Chunk& chunk, Address address) {
  if (address >= chunk.block && address < chunk.block_end()) return 0;
  const std::uint64_t distance =
      address < chunk.block ? chunk.block - address : address - chunk.block_end() + 1;
  return distance + (chunk.is_free ? page_size : 0);
}

}  // namespace

Allocator::Allocator()
    : poison_(arena()),
      small_({arena().start, start_of_large_chunks()}),
      large_({start_of_large_chunks(), arena().end}),
      usage_{arena().start, 0} {}

Address Allocator::allocate(std::uint64_t size, std::uint64_t alignment, Origin origin) {
  alignment = std::max(alignment, least_alignment);
  if (std::max(size, alignment) > largest_native_block() || !may_add(footprint(size))) return 0;
  const std::uint64_t needed = footprint(size) + alignment - least_alignment;
  const bool large = needed >= least_large_chunk;
  // A large chunk ends in a page that is never mapped.
  Chunk* const chunk = large ? large_.take(needed + page_size) : small_.take(needed);
  if (chunk == nullptr) {
    ran_out_ = true;
    return 0;
  }
  chunk->block = rounded_up(chunk->start + margin, alignment);
  chunk->size = size;
  chunk->allocated = origin;
  if (!(large ? map(pages_of(*chunk)) : extend_small_pages(chunk->end))) {
    owner_of(*chunk).give_back(*chunk, origin);
    return 0;
  }
  usage_.live_bytes += footprint(size);
  paint(*chunk);
  return chunk->block;
}

void Allocator::release(const Chunk& chunk, Origin origin) {
  owner_of(chunk).give_back(chunk, origin);
  usage_.live_bytes -= footprint(chunk.size);
  paint(chunk);
  if (!is_large(chunk.start)) return;
  const Pages pages = pages_of(chunk);
  bridge_unmap(pages.start, pages.size());
}

void Allocator::zero(Address block, std::uint64_t size) const {
  if (!is_large(block)) std::memset(host_bytes(block), 0, size);  // New pages are clear.
}

void Allocator::copy(Address block, Address from, std::uint64_t size) const {
  if (is_large(block)) return copy_to_new_pages(block, from, size);
  std::memcpy(host_bytes(block), host_bytes(from), size);
}

bool Allocator::grow_in_place(const Chunk& chunk, std::uint64_t size) {
  const bool large = is_large(chunk.start);
  const std::uint64_t room = chunk.end - (large ? page_size : 0) - margin - chunk.block;
  if (chunk.size < least_grown_in_place || size < chunk.size || size > room ||
      !may_add(size - chunk.size)) {
    return false;
  }
  if (large && !map({pages_of(chunk).end, page_ceiling(chunk.block + size + margin)})) return false;
  set_poison(chunk.block_end(), chunk.block + size, false);
  usage_.live_bytes += size - chunk.size;
  owner_of(chunk).edit(chunk).size = size;
  if (large) paint(chunk);
  return true;
}

const Chunk* Allocator::block_at(Address address) const {
  const auto chunks = (is_large(address) ? large_ : small_).around(address);
  const auto found = std::ranges::find(chunks, address, &Chunk::block);
  return found != chunks.end() ? &*found : nullptr;
}

const Chunk* Allocator::block_near(Address address) const {
  const auto chunks = (is_large(address) ? large_ : small_).around(address);
  const auto remoteness_of = [&](const Chunk& chunk) { return remoteness(chunk, address); };
  const auto found = std::ranges::min_element(chunks, {}, remoteness_of);
  return found != chunks.end() && remoteness_of(*found) <= reach_of_overflow ? &*found : nullptr;
}

void Allocator::arm(std::uint64_t limit) {
  armed_ = true;
  if (limit != 0) most_live_bytes_ = usage_.live_bytes + limit;
  set_poison(small_.range().start, usage_.small_pages_end, true);
  for (const Chunk& chunk : small_.all()) paint(chunk);
  for (const Chunk& chunk : large_.all()) paint(chunk);
}

void Allocator::take_snapshot() {
  static_cast<void>(extend_small_pages(usage_.small_pages_end + spare_at_snapshot));
  at_snapshot_ = usage_;
  small_.take_snapshot();
  large_.take_snapshot();
  poison_.take_snapshot();
}

void Allocator::restore() {
  usage_ = at_snapshot_;
  small_.restore();
  large_.restore();
  poison_.restore();
}

void Allocator::clear() {
  poison_.clear();
  small_ = Chunks(small_.range());
  large_ = Chunks(large_.range());
  usage_ = {arena().start, 0};
}

bool Allocator::may_add(std::uint64_t bytes) const {
  return !most_live_bytes_ || usage_.live_bytes + bytes <= *most_live_bytes_;
}

bool Allocator::extend_small_pages(Address end) {
  const Pages added{usage_.small_pages_end,
                    std::min(rounded_up(end, growth_step), small_.range().end)};
  if (added.empty()) return true;
  if (!map(added)) return false;
  set_poison(added.start, added.end, true);
  usage_.small_pages_end = added.end;
  return true;
}

// Updates a chunk's poison. Pages of small blocks are poisoned except for the live blocks. A large
// block's pages are poisoned only on both sides of it, while it is live.
void Allocator::paint(const Chunk& chunk) {
  if (!is_large(chunk.start)) return set_poison(chunk.block, chunk.block_end(), chunk.is_free);
  const Pages pages = pages_of(chunk);
  set_poison(pages.start, chunk.block, !chunk.is_free);
  set_poison(chunk.block_end(), pages.end, !chunk.is_free);
}

void Allocator::set_poison(Address start, Address end, bool poisoned) {
  if (armed_) poison_.set(start, end, poisoned);
}

}  // namespace braid::runtime::heap
