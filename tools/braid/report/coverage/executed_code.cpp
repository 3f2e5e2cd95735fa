#include "report/coverage/executed_code.hpp"

#include <algorithm>

#include <braid/base/progress_bar.hpp>

#include "report/coverage/visits.hpp"

namespace braid::report {
namespace {

using binary::Flow;

FlowGraph::KnownInstructions instructions_seen_in(const Module& module, const Replay& replay) {
  FlowGraph::KnownInstructions known;
  const auto add = [&](const Edge& edge) {
    if (module_of(edge.from) == module.id) known.jumps.insert(offset_of(edge.from));
    // On ARM, a conditional instruction that is no jump has an edge to itself.
    if (module_of(edge.to) == module.id && edge.to != edge.from) {
      known.jump_targets.insert(offset_of(edge.to));
    }
  };
  std::ranges::for_each(replay.start_up, add);
  std::ranges::for_each(std::views::keys(replay.taken), add);
  return known;
}

// The block in which the straight run of instructions from there ends.
const Block* end_of_run(FlowGraph& graph, std::uint32_t offset) {
  const Block* block = graph.block_at(offset);
  while (block != nullptr && block->flow == Flow::next) block = graph.block_at(block->end);
  return block;
}

// Whether the code may have run without leaving an edge. If it ran, the jump or call that ends its
// straight line of instructions has run too.
bool may_have_entered(ModuleCode& code, std::uint32_t offset) {
  const Block* last = end_of_run(code.graph, offset);
  return last == nullptr || last->executed || (last->flow >= Flow::ret && !last->conditional);
}

// The same test for a function that has not been decoded into blocks, which would be wasteful.
bool returns_at_once(const binary::ModuleFile& file, const binary::Function& function) {
  std::optional<binary::Instruction> each = file.instruction_at(function.begin);
  while (each && each->flow == Flow::next && each->end() < function.end) {
    each = file.instruction_at(each->end(), each->set);
  }
  return each && each->flow >= Flow::ret && !each->conditional;
}

void list_uncertain(ModuleCode& code, const Replay& replay,
                    std::vector<UncertainPlace>& uncertain) {
  const auto add_uncertain = [&](std::uint32_t offset, std::uint32_t jump) {
    const std::optional<std::uint64_t> address = code.file.address_of(offset);
    if (!address || code.graph.executed(offset)) return;
    const auto edge = replay.taken.lower_bound({code.location(jump), 0});
    uncertain.push_back({code.location(offset), code.module.path, *address,
                         edge != replay.taken.end() ? edge->second.first : 0});
  };
  for (const auto& [begin, block] : code.graph.blocks()) {
    if (block.executed && block.flow == Flow::call && may_have_entered(code, block.end)) {
      add_uncertain(block.end, block.last);
    }
  }
  for (const binary::Function& function : code.file.functions()) {
    const bool is_cut = code.graph.blocks().contains(function.begin);
    if (is_cut ? may_have_entered(code, function.begin) : returns_at_once(code.file, function)) {
      add_uncertain(function.begin, function.begin);
    }
  }
}

// After a call that cannot return, a compiler puts the end of the function, or code that it jumps
// to.
void assume_returns(ModuleCode& code) {
  std::set<std::uint32_t> targets;
  for (const Block& block : std::views::values(code.graph.blocks())) {
    if (block.target) targets.insert(*block.target);
  }
  // One pass follows a row of calls, since the blocks are in order.
  for (const Block& block : std::views::values(code.graph.blocks())) {
    if (block.executed && block.flow == Flow::call && !targets.contains(block.end) &&
        code.file.function_at(block.end) == code.file.function_at(block.begin) &&
        may_have_entered(code, block.end)) {
      code.graph.mark_executed(block.end);
    }
  }
}

}  // namespace

ExecutedCode::ExecutedCode(const Replay& replay, const ToolSession& tool, Work allowance) {
  for (const Module& module : replay.modules) {
    if (!module.covered || !symbols_.file(module).readable()) continue;
    const binary::ModuleFile& file = symbols_.file(module);
    modules_.push_back({module, file, FlowGraph(file, instructions_seen_in(module, replay))});
  }
  {
    ProgressBar bar("Disassembling", replay.taken.size());
    for (const Edge& edge : std::views::keys(replay.taken)) {
      tool.check_interrupt();
      bar.advance();
      enter(edge.from);
      enter(edge.to);
    }
  }
  infer_start_up(replay.start_up);
  infer_start_up_returns(replay.start_up);
  assumes_returns_ = !probe_the_rest(replay, tool, allowance);
  if (assumes_returns_) std::ranges::for_each(modules_, assume_returns);
}

ModuleCode* ExecutedCode::module_at(CodeLocation location) {
  const auto found = std::ranges::find(modules_, module_of(location),
                                       [](const ModuleCode& code) { return code.module.id; });
  return found != modules_.end() ? &*found : nullptr;
}

const Block* ExecutedCode::block_at(CodeLocation location) {
  ModuleCode* code = module_at(location);
  return code != nullptr ? code->graph.block_at(offset_of(location)) : nullptr;
}

void ExecutedCode::enter(CodeLocation location) {
  if (ModuleCode* code = module_at(location)) code->graph.mark_executed(offset_of(location));
}

void ExecutedCode::infer_start_up(const std::vector<Edge>& edges) {
  for (const Edge& edge : edges) enter(edge.from);
  for (const Edge& edge : edges) {
    const Block* block = block_at(edge.from);
    if (block == nullptr || edge.to == edge.from) continue;
    ModuleCode& code = *module_at(edge.from);
    // A branch went this way if it cannot have gone the other.
    const std::optional<std::uint32_t> other =
        edge.to == code.location(block->end) ? block->target : block->end;
    if (!block->conditional || (other && !may_have_entered(code, *other))) enter(edge.to);

    // A function that ran was entered at its start.
    const binary::Function* function = code.file.function_at(block->last);
    if (function != nullptr && may_have_entered(code, function->begin) &&
        end_of_run(code.graph, function->begin) == block) {
      enter(code.location(function->begin));
    }
  }
}

// A call returned if its function went on to a new jump, or is known to have returned itself.
void ExecutedCode::infer_start_up_returns(const std::vector<Edge>& edges) {
  const auto function_at = [&](CodeLocation location) {
    const ModuleCode* code = module_at(location);
    return code != nullptr ? code->file.function_at(offset_of(location)) : nullptr;
  };
  std::map<const binary::Function*, CodeLocation> last_jumps;
  for (const Edge& edge : edges) last_jumps[function_at(edge.from)] = edge.from;

  std::set<const binary::Function*> returned;
  for (const Edge& edge : edges) {
    const Block* block = block_at(edge.from);
    const binary::Function* caller = function_at(edge.from);
    if (block == nullptr || block->conditional || caller == nullptr) continue;
    ModuleCode& code = *module_at(edge.from);
    const bool comes_back = block->flow == Flow::call && block->end < caller->end &&
                            last_jumps[caller] != edge.from && may_have_entered(code, block->end);
    if (!comes_back && !returned.contains(caller)) continue;
    returned.insert(function_at(edge.to));
    if (block->flow == Flow::call && may_have_entered(code, block->end)) {
      enter(code.location(block->end));
    }
  }
}

bool ExecutedCode::probe_the_rest(const Replay& replay, const ToolSession& tool, Work allowance) {
  // Even to list the places takes seconds in a large program.
  if (cost_of_visiting(1, replay) > allowance) return false;
  std::vector<UncertainPlace> uncertain;
  for (ModuleCode& code : modules_) {
    if (!code.graph.blocks().empty()) list_uncertain(code, replay, uncertain);
  }
  if (cost_of_visiting(uncertain.size(), replay) > allowance) return false;
  for (const CodeLocation location : visited(std::move(uncertain), replay, tool)) enter(location);
  return true;
}

}  // namespace braid::report
