// Carves a range of addresses into chunks, each with room for one block. A chunk keeps its place
// and size for good. Once freed it waits in quarantine, so that a late use still finds it freed.
#pragma once

#include <braid/emulator/heap/origins.hpp>

namespace braid::runtime::heap {

struct Chunk {
  Address start = 0;
  Address end = 0;
  Address block = 0;
  std::uint64_t size = 0;  // The size of the block.
  Origin allocated{};
  Origin freed{};
  bool is_free = false;
  std::uint32_t next_free = 0;     // The next in its Queue, plus one.
  std::uint64_t freed_before = 0;  // `bytes_freed` when this chunk was freed.

  [[nodiscard]] Address block_end() const { return block + size; }
};

// References to chunks last until the next is taken.
class Chunks {
 public:
  explicit Chunks(Pages range) : range_(range) { state_.top = range.start; }

  [[nodiscard]] Pages range() const { return range_; }
  [[nodiscard]] std::span<const Chunk> all() const { return chunks_; }

  // Returns a chunk of at least `size` bytes for the caller to fill in, or null if none is left.
  [[nodiscard]] Chunk* take(std::uint64_t size);
  void give_back(const Chunk& chunk, Origin origin);
  [[nodiscard]] Chunk& edit(const Chunk& chunk);

  // The chunk that holds this address and its two neighbours, or the last chunk if it is past them.
  [[nodiscard]] std::span<const Chunk> around(Address address) const;

  void take_snapshot();
  void restore();

 private:
  // The freed chunks of one size, oldest first. Both ends are positions in `chunks_`, plus one.
  struct Queue {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  struct State {
    Address top = 0;
    std::uint64_t bytes_freed = 0;
    std::array<Queue, 160> queues{};  // One for each size class.
  };

  [[nodiscard]] Queue& queue_for(std::uint64_t rounded_size);

  Pages range_;
  State state_;
  std::vector<Chunk> chunks_;  // Sorted by address.
  State at_snapshot_;
  std::size_t count_at_snapshot_ = 0;
  std::vector<bool> is_saved_;
  std::vector<std::pair<std::size_t, Chunk>> saved_;
};

}  // namespace braid::runtime::heap
