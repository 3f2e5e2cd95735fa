#include <braid/binary/flow/distances.hpp>

#include <deque>
#include <unordered_map>

#include <braid/binary/flow/flow_graph.hpp>

namespace braid::binary {
namespace {

using Predecessors = std::unordered_multimap<std::uint32_t, const Block*>;

Predecessors predecessors_in(FlowGraph& graph) {
  const ModuleFile& file = graph.file();
  for (const Function& function : file.functions()) std::ignore = graph.block_at(function.begin);
  Predecessors predecessors;
  for (const auto& [begin, block] : graph.blocks()) {
    if (block.target) predecessors.emplace(*block.target, &block);
    if (block.falls_through() && file.function_at(block.end) == file.function_at(begin)) {
      predecessors.emplace(block.end, &block);
    }
    if (block.flow != Flow::jump || block.target) continue;
    for (const std::uint32_t each : graph.cases_of(block)) predecessors.emplace(each, &block);
  }
  return predecessors;
}

}  // namespace

Distances::Distances(const ModuleFile& file, std::span<const std::uint32_t> targets) {
  FlowGraph graph(file);
  const Predecessors predecessors = predecessors_in(graph);
  std::deque<std::uint32_t> waiting;
  const auto reach = [&](const Block* block, std::uint32_t distance) {
    if (block == nullptr ||
        !blocks_.try_emplace(block->begin, Reached{block->end, distance}).second)
      return;
    waiting.push_back(block->begin);
  };
  for (const std::uint32_t target : targets) reach(graph.block_at(target), 0);
  for (; !waiting.empty(); waiting.pop_front()) {
    const auto [first, last] = predecessors.equal_range(waiting.front());
    for (auto each = first; each != last; ++each)
      reach(each->second, blocks_.at(waiting.front()).distance + 1);
  }
}

std::optional<std::uint32_t> Distances::from(std::uint32_t offset) const {
  const auto after = blocks_.upper_bound(offset);
  if (after == blocks_.begin() || std::prev(after)->second.end <= offset) return std::nullopt;
  return std::prev(after)->second.distance;
}

}  // namespace braid::binary
