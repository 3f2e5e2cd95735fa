// A module's code, cut into basic blocks. A function is cut when one of its blocks is first asked
// for, so a large library costs only as much as is looked at.
#pragma once

#include <map>
#include <ranges>
#include <set>

#include <braid/binary/module_file.hpp>

namespace braid::report {

// Instructions that run one after another. A call ends it. Offsets are those in the file.
struct Block {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t last = 0;  // Its last instruction, which the next three describe.
  detail::Flow flow = detail::Flow::next;
  bool conditional = false;
  std::optional<std::uint32_t> target{};
  bool executed = false;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
};

class FlowGraph {
 public:
  // What the emulator has seen: where jumps landed, and the instructions that made them. These
  // keep the decoding in step where data lies among the code.
  struct Sightings {
    std::set<std::uint32_t> landings;
    std::set<std::uint32_t> jumps;
  };

  using Blocks = std::map<std::uint32_t, Block>;  // By `begin`.

  FlowGraph(const detail::ModuleFile& file, Sightings sightings);

  // The block that holds this byte. Null for padding, data and what cannot be decoded.
  [[nodiscard]] Block* block_at(std::uint32_t offset);

  // Those of the function that holds this byte, or of the stretch between two functions.
  [[nodiscard]] std::ranges::subrange<Blocks::iterator> blocks_around(std::uint32_t offset);

  // All that have been cut so far.
  [[nodiscard]] const Blocks& blocks() const { return blocks_; }

 private:
  struct Region {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  [[nodiscard]] Region region_at(std::uint32_t offset) const;
  [[nodiscard]] std::uint32_t next_sighting(std::uint32_t offset) const;
  [[nodiscard]] std::vector<detail::Instruction> sweep(Region region) const;
  void cut(Region region);

  const detail::ModuleFile& file_;
  Sightings sightings_;
  std::vector<detail::ModuleFile::Extent> sections_;
  std::set<std::uint32_t> cut_regions_;
  Blocks blocks_;
};

}  // namespace braid::report
