#include <braid/binary/flow/flow_graph.hpp>

#include <algorithm>
#include <limits>

namespace braid::binary {
namespace {

// What assemblers and linkers align code with. On i386 that includes `lea esi, [esi]`.
bool is_padding(const Instruction& instruction) {
  const std::string text = instruction.text();
  return text.starts_with("nop") || text == "int3" || text == "lea esi, [esi]" ||
         text == "lea edi, [edi]" || text == "mov r8, r8" || text == ".inst 0x0";
}

}  // namespace

FlowGraph::Region FlowGraph::region_at(std::uint32_t offset) const {
  if (const Function* function = file_.function_at(offset)) return {function->begin, function->end};
  const std::optional<std::uint64_t> address = file_.address_of(offset);
  const Section* section = address ? file_.elf().code_at(*address) : nullptr;
  if (section == nullptr) return {offset, offset};

  Region gap{static_cast<std::uint32_t>(offset - (*address - section->range.begin)),
             static_cast<std::uint32_t>(offset + (section->range.end - *address))};
  const std::span<const Function> functions = file_.functions();
  const auto next = std::ranges::upper_bound(functions, offset, {}, &Function::begin);
  if (next != functions.end()) gap.end = std::min(gap.end, next->begin);
  if (next != functions.begin()) gap.begin = std::max(gap.begin, std::prev(next)->end);
  return gap;
}

std::uint32_t FlowGraph::next_known_instruction(std::uint32_t offset) const {
  std::uint32_t nearest = std::numeric_limits<std::uint32_t>::max();
  for (const auto* seen : {&known_.jump_targets, &known_.jumps}) {
    const auto found = seen->lower_bound(offset);
    if (found != seen->end()) nearest = std::min(nearest, *found);
  }
  return nearest;
}

std::vector<Instruction> FlowGraph::sweep(Region region) const {
  std::vector<Instruction> instructions;
  std::set<std::uint64_t> literals;  // Each of their bytes.
  bool flows_on = file_.function_at(region.begin) != nullptr;
  for (std::uint32_t offset = region.begin; offset < region.end;) {
    const bool is_known = next_known_instruction(offset) == offset;
    const std::uint32_t limit = std::min(next_known_instruction(offset + 1), region.end);
    std::optional<Instruction> instruction = file_.instruction_at(offset);
    if (!instruction || (instruction->end_without_slot() > limit && !is_known)) {
      offset = limit;
      continue;
    }
    if (!is_known && literals.contains(instruction->address)) {
      for (std::uint64_t byte = instruction->address; literals.contains(byte); ++byte) ++offset;
      offset = std::min(offset, limit);
      continue;
    }
    offset = std::min(instruction->end(), limit);
    if (!flows_on && !is_known && is_padding(*instruction)) continue;

    flows_on = instruction->falls_through();
    for (auto byte = instruction->literal_begin; byte < instruction->literal_end; ++byte) {
      literals.insert(byte);
    }
    instructions.push_back(std::move(*instruction));
  }
  return instructions;
}

void FlowGraph::cut(Region region) {
  const std::vector<Instruction> instructions = sweep(region);
  std::set<std::uint64_t> targets;
  for (const Instruction& instruction : instructions)
    targets.insert(instruction.target.value_or(0));

  Block* block = nullptr;
  for (const Instruction& instruction : instructions) {
    if (block == nullptr || block->flow != Flow::next || block->end != instruction.offset ||
        targets.contains(instruction.address) || known_.jump_targets.contains(instruction.offset)) {
      block = &(blocks_[instruction.offset] = {.begin = instruction.offset});
    }
    block->end = instruction.end();
    block->last = instruction.offset;
    block->flow = instruction.flow;
    block->conditional = instruction.conditional && instruction.flow != Flow::next;
    block->target = instruction.target ? file_.offset_at(*instruction.target) : std::nullopt;
  }
}

std::ranges::subrange<FlowGraph::Blocks::const_iterator> FlowGraph::blocks_around(
    std::uint32_t offset) {
  const Region region = region_at(offset);
  if (cut_regions_.insert(region.begin).second) cut(region);
  return {blocks_.lower_bound(region.begin), blocks_.lower_bound(region.end)};
}

const Block* FlowGraph::block_at(std::uint32_t offset) {
  const auto around = blocks_around(offset);
  const auto after = blocks_.upper_bound(offset);
  if (around.empty() || after == around.begin()) return nullptr;
  const Block& block = std::prev(after)->second;
  return offset < block.end ? &block : nullptr;
}

std::vector<std::uint32_t> FlowGraph::cases_of(const Block& jump) {
  const Function* function = file_.function_at(jump.begin);
  if (function == nullptr || function->name.starts_with('.')) return {};  // The PLT has none.
  std::set<std::uint32_t> explained;
  const auto blocks = std::views::values(blocks_around(jump.begin));
  for (const Block& each : blocks) {
    if (each.target) explained.insert(*each.target);
    if (each.falls_through()) explained.insert(each.end);
  }
  std::vector<std::uint32_t> cases;
  for (const Block& each : blocks) {
    if (each.begin > jump.begin && !explained.contains(each.begin)) cases.push_back(each.begin);
  }
  return cases;
}

void FlowGraph::mark_executed(std::uint32_t offset) {
  for (const Block* block = block_at(offset); block != nullptr && !block->executed;) {
    blocks_.at(block->begin).executed = true;
    if (block->flow == Flow::next) block = block_at(block->end);
  }
}

bool FlowGraph::executed(std::uint32_t offset) const {
  const auto after = blocks_.upper_bound(offset);
  if (after == blocks_.begin()) return false;
  const Block& block = std::prev(after)->second;
  return block.executed && offset < block.end;
}

}  // namespace braid::binary
