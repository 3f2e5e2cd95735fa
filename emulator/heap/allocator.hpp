// The allocator that stands in for the C library's. Each block has poisoned bytes on both sides,
// and is poisoned itself once it is freed. Nothing that it keeps is in the guest's memory.
//
// Small blocks share pages that stay mapped. A large block has pages of its own, mapped only while
// it is live, so one that is never touched costs almost nothing.
#pragma once

#include <utility>

#include <braid/emulator/heap/chunks.hpp>
#include <braid/emulator/heap/poison.hpp>

namespace braid::runtime::heap {

// Callers hold the MemoryLock. A pointer to a chunk lasts until the next allocation.
class Allocator {
 public:
  Allocator();

  // Returns the block's address, or 0 if there is no room. `alignment` is a power of two.
  [[nodiscard]] Address allocate(std::uint64_t size, std::uint64_t alignment, Origin origin);
  void release(const Chunk& chunk, Origin origin);

  // Both are for a block that has just been allocated.
  void zero(Address block, std::uint64_t size) const;
  void copy(Address block, Address from, std::uint64_t size) const;

  // Whether, since the last call, the arena has lacked room for a block that the C library's
  // allocator would have provided.
  [[nodiscard]] bool ran_out() { return std::exchange(ran_out_, false); }

  // Grows a block within its chunk if there is room. Only blocks that are costly to move qualify.
  [[nodiscard]] bool grow_in_place(const Chunk& chunk, std::uint64_t size);

  // The block, freed or not, that starts there. Null if there is none.
  [[nodiscard]] const Chunk* block_at(Address address) const;

  // The block that an access to this address was most likely meant for. Null if none is near.
  [[nodiscard]] const Chunk* block_near(Address address) const;

  [[nodiscard]] const Poison& poison() const { return poison_; }

  // Starts poisoning. Live blocks may then grow by `limit` bytes in all, or freely if it is 0.
  void arm(std::uint64_t limit);
  [[nodiscard]] bool armed() const { return armed_; }

  // The guest's mappings are restored by the memory's own snapshot.
  void take_snapshot();
  void restore();

  // Forgets every block, and the snapshot, for a new program.
  void clear();

 private:
  struct Usage {
    Address small_pages_end;
    std::uint64_t live_bytes;
  };

  [[nodiscard]] bool is_large(Address address) const { return large_.range().contains(address); }
  [[nodiscard]] Chunks& owner_of(const Chunk& chunk) {
    return is_large(chunk.start) ? large_ : small_;
  }
  [[nodiscard]] bool may_add(std::uint64_t bytes) const;
  [[nodiscard]] bool extend_small_pages(Address end);
  void paint(const Chunk& chunk);
  void set_poison(Address start, Address end, bool poisoned);

  Poison poison_;
  Chunks small_;
  Chunks large_;
  Usage usage_;
  Usage at_snapshot_{};
  std::optional<std::uint64_t> most_live_bytes_;
  bool armed_ = false;
  bool ran_out_ = false;
};

}  // namespace braid::runtime::heap
