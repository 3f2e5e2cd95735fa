// Which blocks of the covered modules a campaign's inputs execute.
//
// Edges settle most of it: a block ran if a jump left it or landed in it, or if a block that ran
// falls into it. But neither a return nor a call from the C library is an edge, so probes test the
// blocks that may have been entered in those ways. For start-up, before the snapshot, it is known
// only which jumps ran and not where they went. A block that this leaves uncertain is left out.
#pragma once

#include <deque>

#include <braid/binary/flow/flow_graph.hpp>
#include <braid/binary/symbols.hpp>

#include "report/replay.hpp"

namespace braid::report {

using binary::Block;
using binary::FlowGraph;

struct ModuleCode {
  Module module;
  const binary::ModuleFile& file;
  FlowGraph graph;

  [[nodiscard]] CodeLocation location(std::uint32_t offset) const {
    return CodeLocation{module.id} << 32 | offset;
  }
};

class ExecutedCode {
 public:
  // Runs the target. Throws Stopped.
  ExecutedCode(const Replay& replay, const ToolSession& tool);

  // The covered modules that have a readable file, in the order in which they were loaded.
  [[nodiscard]] const std::deque<ModuleCode>& modules() const { return modules_; }

  // Both may be null.
  [[nodiscard]] ModuleCode* module_at(CodeLocation location);
  [[nodiscard]] const Block* block_at(CodeLocation location);

 private:
  void enter(CodeLocation location);
  void infer_start_up(const std::vector<Edge>& edges);
  void infer_start_up_returns(const std::vector<Edge>& edges);
  void probe_the_rest(const Replay& replay, const ToolSession& tool);

  binary::Symbols symbols_;
  std::deque<ModuleCode> modules_;
};

}  // namespace braid::report
