// Which blocks of the covered modules a campaign's inputs execute.
//
// Edges settle most of it: a block ran if a jump left it or landed in it, or if one that ran falls
// into it. But a return is no edge, and nor is a call from the C library, so probes are asked about
// the blocks that may have been entered in those ways. Of start-up before the snapshot it is known
// only which jumps ran, not where they went, and a block that this leaves in doubt is left out.
#pragma once

#include <deque>

#include <braid/binary/symbols.hpp>

#include "report/coverage/flow_graph.hpp"
#include "report/replay.hpp"

namespace braid::report {

struct ModuleCode {
  Module module;
  const detail::ModuleFile& file;
  FlowGraph graph;

  [[nodiscard]] CodeLocation location(std::uint32_t offset) const {
    return CodeLocation{module.id} << 32 | offset;
  }
  [[nodiscard]] bool executed(std::uint32_t offset) const;
};

class ExecutedCode {
 public:
  // Runs the target. Throws Stopped.
  ExecutedCode(const Replay& replay, const ToolSession& tool);

  // The covered ones that have a readable file, in the order of their loading.
  [[nodiscard]] const std::deque<ModuleCode>& modules() const { return modules_; }

  // Both may be null.
  [[nodiscard]] ModuleCode* module_at(CodeLocation location);
  [[nodiscard]] Block* block_at(CodeLocation location);

 private:
  void enter(CodeLocation location);
  void infer_start_up(const std::vector<Edge>& edges);
  void infer_start_up_returns(const std::vector<Edge>& edges);
  void probe_the_rest(const Replay& replay, const ToolSession& tool);

  detail::Symbols symbols_;
  std::deque<ModuleCode> modules_;
};

}  // namespace braid::report
