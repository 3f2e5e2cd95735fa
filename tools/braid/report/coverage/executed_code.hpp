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
  // Runs the target. Throws Stopped. If the probes would cost more than `allowance`, there are
  // none, and a call is taken to have returned if the code after it is there for nothing else.
  ExecutedCode(const Replay& replay, const ToolSession& tool, Work allowance = unlimited_work);

  [[nodiscard]] bool assumes_returns() const { return assumes_returns_; }

  // The covered modules that have a readable file, in the order in which they were loaded.
  [[nodiscard]] const std::deque<ModuleCode>& modules() const { return modules_; }

  // Both may be null.
  [[nodiscard]] ModuleCode* module_at(CodeLocation location);
  [[nodiscard]] const Block* block_at(CodeLocation location);

 private:
  void enter(CodeLocation location);
  void infer_start_up(const std::vector<Edge>& edges);
  void infer_start_up_returns(const std::vector<Edge>& edges);
  // Does nothing, and returns false, if that would cost more than the allowance.
  bool probe_the_rest(const Replay& replay, const ToolSession& tool, Work allowance);

  binary::Symbols symbols_;
  std::deque<ModuleCode> modules_;
  bool assumes_returns_ = false;
};

}  // namespace braid::report
