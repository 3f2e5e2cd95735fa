// Runs straight-line code on a batch of candidates, one SIMD lane for each.
#pragma once

#include <span>

#include <braid/solvers/expr/node.hpp>

namespace braid::solvers::detail {

// The number of candidates in a batch. Each has one lane, and one bit of a LaneMask.
inline constexpr unsigned batch_size = 64;
using LaneMask = std::uint64_t;

[[nodiscard]] constexpr LaneMask first_lanes(unsigned count) {
  return static_cast<LaneMask>(ones(count));
}

// The unit of work: one AVX-512 register, or two of AVX2.
struct alignas(64) Block {
  static constexpr unsigned size = 8;
  std::array<std::uint64_t, size> lanes;
};

inline constexpr unsigned blocks_per_batch = batch_size / Block::size;

// Where a value lives. One that varies has a column of blocks, and a constant has a single block
// that every lane reads. A value wider than 64 bits has its high half right behind its low half.
struct Slot {
  std::uint32_t block = 0;
  bool varies = false;
  bool wide = false;

  [[nodiscard]] unsigned blocks_per_half() const { return varies ? blocks_per_batch : 1; }
};

struct Instruction {
  Operation operation;
  Slot result;
  std::array<Slot, 3> operands;
};

[[nodiscard]] inline Value load(const Block* memory, Slot slot, unsigned lane) {
  const Block* low = memory + slot.block + (slot.varies ? lane / Block::size : 0);
  const Value high = slot.wide ? low[slot.blocks_per_half()].lanes[lane % Block::size] : 0;
  return high << 64 | low->lanes[lane % Block::size];
}

// Both functions process at least the first `lanes` lanes, with this CPU's widest instructions.
void execute(std::span<const Instruction> code, Block* memory, unsigned lanes);
[[nodiscard]] LaneMask true_lanes(const Block* memory, Slot condition, unsigned lanes);

}  // namespace braid::solvers::detail
