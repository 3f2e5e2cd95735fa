// A module's code as basic blocks, each of which can be marked as executed. A function is decoded
// when one of its blocks is first asked for, so a large library costs only what is looked at.
//
//   FlowGraph graph(file);
//   for (const std::uint32_t offset : jump_targets) graph.mark_executed(offset);
//   const UnseenCode gain = unseen_code_from(graph, untaken_branch_target);
#pragma once

#include <map>
#include <ranges>
#include <set>

#include <braid/binary/module_file.hpp>

namespace braid::binary {

// A basic block. A call ends one too, and a delay slot goes with its jump. Offsets are those in the
// file.
struct Block {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t last = 0;  // The last instruction, which the next three fields describe.
  Flow flow = Flow::next;
  bool conditional = false;
  std::optional<std::uint32_t> target{};
  bool executed = false;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
  // Whether the block after it may run next, if every call returns.
  [[nodiscard]] bool falls_through() const {
    return conditional || flow == Flow::next || flow == Flow::call;
  }
};

class FlowGraph {
 public:
  // Offsets at which runs have shown an instruction to start. They keep the decoding in step where
  // data lies among the code.
  struct KnownInstructions {
    std::set<std::uint32_t> jump_targets;
    std::set<std::uint32_t> jumps;
  };

  using Blocks = std::map<std::uint32_t, Block>;  // By `begin`.

  explicit FlowGraph(const ModuleFile& file, KnownInstructions known = {})
      : file_(file), known_(std::move(known)) {}

  [[nodiscard]] const ModuleFile& file() const { return file_; }

  // The block that holds this byte. Null for padding, data and what cannot be decoded.
  [[nodiscard]] const Block* block_at(std::uint32_t offset);

  // The blocks of the function that holds this byte, or of the gap between two functions.
  [[nodiscard]] std::ranges::subrange<Blocks::const_iterator> blocks_around(std::uint32_t offset);

  // Where an indirect jump may lead. Its table is taken to hold every later block of its function
  // that nothing else leads to.
  [[nodiscard]] std::vector<std::uint32_t> cases_of(const Block& jump);

  // The blocks that have been decoded so far.
  [[nodiscard]] const Blocks& blocks() const { return blocks_; }

  // Marks the block that holds this byte, and those after it up to the next jump, call or return.
  void mark_executed(std::uint32_t offset);
  [[nodiscard]] bool executed(std::uint32_t offset) const;

 private:
  struct Region {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  [[nodiscard]] Region region_at(std::uint32_t offset) const;
  [[nodiscard]] std::uint32_t next_known_instruction(std::uint32_t offset) const;
  [[nodiscard]] std::vector<Instruction> sweep(Region region) const;
  void cut(Region region);

  const ModuleFile& file_;
  KnownInstructions known_;
  std::set<std::uint32_t> cut_regions_;
  Blocks blocks_;
};

}  // namespace braid::binary
