#include <braid/stages/flow/code_behind.hpp>

#include <algorithm>
#include <map>

#include <braid/binary/flow/unseen_code.hpp>

namespace braid {

struct CodeBehind::Graphs {
  struct Graph {
    explicit Graph(const std::string& path) : file(path) {}

    binary::ModuleFile file;
    binary::FlowGraph blocks{file};
  };

  binary::FlowGraph& graph_at(CodeLocation location) {
    auto found = by_module.find(module_of(location));
    if (found == by_module.end()) {
      const std::vector<Module> loaded = modules();
      const auto module = std::ranges::find(loaded, module_of(location), &Module::id);
      const bool has_file = module != loaded.end() && module->path.starts_with('/');
      found = by_module.try_emplace(module_of(location), has_file ? module->path : "").first;
    }
    return found->second.blocks;
  }

  Modules modules;
  std::map<std::uint32_t, Graph> by_module{};
  std::uint64_t blocks_visited = 0;
};

CodeBehind::CodeBehind(Modules modules) : graphs_(std::make_unique<Graphs>(std::move(modules))) {}
CodeBehind::~CodeBehind() = default;

void CodeBehind::mark_taken(const Edge& edge) {
  for (const CodeLocation end : {edge.from, edge.to})
    graphs_->graph_at(end).mark_executed(offset_of(end));
}

std::uint64_t CodeBehind::unseen_bytes(CodeLocation site) {
  constexpr std::uint64_t most_bytes = 4 << 10;
  binary::FlowGraph& graph = graphs_->graph_at(site);
  const binary::Block* block = graph.block_at(offset_of(site));
  ++graphs_->blocks_visited;
  if (block == nullptr || !block->conditional || block->last != offset_of(site)) return 0;
  std::uint64_t bytes = 0;
  for (const std::uint32_t side : {block->end, block->target.value_or(block->end)}) {
    const binary::UnseenCode unseen = binary::unseen_code_from(graph, side, most_bytes);
    graphs_->blocks_visited += unseen.blocks.size();
    bytes = std::max(bytes, unseen.bytes);
  }
  return bytes;
}

Work CodeBehind::cost() const {
  constexpr Work per_decoded_block = 2000;
  constexpr Work per_visit = 200;
  Work cost = per_visit * graphs_->blocks_visited;
  for (const auto& [id, graph] : graphs_->by_module)
    cost += per_decoded_block * graph.blocks.blocks().size();
  return cost;
}

}  // namespace braid
