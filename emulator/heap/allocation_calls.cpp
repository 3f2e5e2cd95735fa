#include <braid/emulator/heap/allocation_calls.hpp>

#include <bit>

#include <braid/emulator/bridge/heap.h>
#include <braid/emulator/heap/arguments.hpp>

namespace braid::runtime::heap {
namespace {

constexpr std::uint64_t null = 0;
constexpr std::uint64_t too_much = ~std::uint64_t{0};

CallResult block_or_failure(Address block, std::initializer_list<std::uint64_t> failing_arguments) {
  if (block != null) return block;
  for (unsigned index = 0; const std::uint64_t each : failing_arguments) {
    bridge_set_argument(index++, each);
  }
  return LeftToLibrary{};
}

}  // namespace

std::span<const AllocationCalls::Function> AllocationCalls::functions() {
  static constexpr Function all[] = {
      {"malloc", &AllocationCalls::malloc},
      {"calloc", &AllocationCalls::calloc},
      {"realloc", &AllocationCalls::realloc},
      {"free", &AllocationCalls::free},
      {"memalign", &AllocationCalls::memalign},
      {"aligned_alloc", &AllocationCalls::memalign},
      {"posix_memalign", &AllocationCalls::posix_memalign},
      {"valloc", &AllocationCalls::valloc},
      {"pvalloc", &AllocationCalls::pvalloc},
      {"malloc_usable_size", &AllocationCalls::usable_size},
  };
  return all;
}

Address AllocationCalls::allocate(std::uint64_t size, std::uint64_t alignment) {
  const Address block = allocator_.allocate(size, alignment, origins_.take());
  if (block != null) tracer_.before_emulator_writes(block, size);
  return block;
}

Verdict AllocationCalls::check_release(Address block) const {
  const Chunk* chunk = allocator_.block_at(block);
  if (chunk == nullptr) return HeapError{CrashKind::invalid_free, block};
  return chunk->is_free ? Verdict({CrashKind::double_free, block}) : std::nullopt;
}

CallResult AllocationCalls::malloc() { return block_or_failure(allocate(argument(0)), {too_much}); }

CallResult AllocationCalls::calloc() {
  std::uint64_t size = 0;
  const bool overflows = __builtin_mul_overflow(argument(0), argument(1), &size);
  const Address block = overflows ? null : allocate(size);
  if (block != null) allocator_.zero(block, size);
  return block_or_failure(block, {too_much, too_much});
}

CallResult AllocationCalls::realloc() {
  const Address old = argument(0);
  const std::uint64_t size = argument(1);
  if (old == null) return block_or_failure(allocate(size), {null, too_much});
  if (size == 0) return free();
  if (const Verdict error = check_release(old)) return *error;
  if (allocator_.grow_in_place(*allocator_.block_at(old), size)) return old;

  const Address block = allocate(size);
  if (block == null) return block_or_failure(null, {null, too_much});
  const Chunk& source = *allocator_.block_at(old);
  allocator_.copy(block, old, std::min(size, source.size));
  tracer_.emulator_copied(block, old, std::min(size, source.size));
  allocator_.release(source, allocator_.block_at(block)->allocated);
  return block;
}

CallResult AllocationCalls::free() {
  const Address block = argument(0);
  if (block == null) return null;
  const Chunk* chunk = allocator_.block_at(block);
  if (chunk == nullptr || chunk->is_free) return check_release(block).value_or(HeapError{});
  allocator_.release(*chunk, origins_.take());
  return null;
}

CallResult AllocationCalls::memalign() {
  const std::uint64_t alignment = std::bit_ceil(std::min(argument(0), too_much / 2));
  return block_or_failure(allocate(argument(1), alignment), {1, too_much});
}

CallResult AllocationCalls::posix_memalign() {
  const std::uint64_t alignment = argument(1);
  const Address place = argument(0);
  if (!std::has_single_bit(alignment) || alignment < bridge_word_size) return std::uint64_t{EINVAL};
  if (allocator_.poison().first_in(place, bridge_word_size))
    return HeapError{CrashKind::write, place};
  const Address block = allocate(argument(2), alignment);
  if (block == null) return std::uint64_t{ENOMEM};
  if (!store_word(place, block)) return HeapError{CrashKind::write, place};
  return null;
}

CallResult AllocationCalls::valloc() {
  return block_or_failure(allocate(argument(0), page_size), {too_much});
}

CallResult AllocationCalls::pvalloc() {
  const std::uint64_t size = std::max(argument(0), page_ceiling(argument(0)));
  return block_or_failure(allocate(size, page_size), {too_much});
}

// Returns the requested size and no more, because a program may use every byte that this reports.
CallResult AllocationCalls::usable_size() {
  const Chunk* chunk = allocator_.block_at(argument(0));
  if (chunk != nullptr && chunk->is_free) return HeapError{CrashKind::read, chunk->block};
  return chunk != nullptr ? chunk->size : 0;
}

}  // namespace braid::runtime::heap
