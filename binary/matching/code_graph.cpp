#include <braid/binary/matching/code_graph.hpp>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace braid::binary {
namespace {

// Decoding takes about a second for each megabyte.
constexpr std::uint32_t reach = 4 << 20;

// ARM and MIPS16 keep constants among a function's instructions.
void decode_function(const ModuleFile& file, const Function& function, Normaliser normaliser,
                     std::vector<Step>& steps) {
  std::map<std::uint64_t, std::uint64_t> literals;
  std::optional<InstructionSet> set;
  for (std::uint32_t offset = function.begin; offset < function.end;) {
    const std::optional<Instruction> instruction = file.instruction_at(offset, set);
    if (!instruction) return;
    set = instruction->set;
    if (const auto literal = literals.find(instruction->address); literal != literals.end()) {
      offset += static_cast<std::uint32_t>(literal->second - literal->first);
      continue;
    }
    if (instruction->literal_end != 0) {
      literals[instruction->literal_begin] = instruction->literal_end;
    }
    steps.push_back(normaliser.normalise(*instruction));
    // A delay slot runs before its jump takes effect.
    const auto delayed = instruction->delay_slot != 0
                             ? file.instruction_at(instruction->end_without_slot(), set)
                             : std::nullopt;
    if (delayed) {
      const auto step = steps.insert(steps.end() - 1, normaliser.normalise(*delayed));
      step->entry = offset;
      step->is_padding = false;
    }
    if (instruction->flow != Flow::next) normaliser.after_transfer(*instruction);
    offset = instruction->end();
  }
}

}  // namespace

CodeGraph::CodeGraph(const ModuleFile& file, std::uint32_t offset)
    : span_{offset - std::min(offset, reach), std::uint64_t{std::max(offset, reach)} + reach} {
  decode(file);
  link();
  find_dominators();
  loop_depths_.resize(size());
  for (Node header = 0; header < size(); ++header) {
    for (const Node node : loop_at(header)) ++loop_depths_[node];
  }
}

void CodeGraph::decode(const ModuleFile& file) {
  const Normaliser normaliser(file);
  for (const Function& function : file.functions()) {
    const bool is_plt = function.name.starts_with('.');
    if (is_plt || function.end <= span_.begin || function.begin >= span_.end) continue;
    const Node begin = size();
    decode_function(file, function, normaliser, steps_);
    if (size() > begin) routines_.push_back({&function, begin, size()});
  }
  std::set<std::uint32_t> final_functions;
  for (const Routine& routine : routines_) {
    if (never_returns(routine)) final_functions.insert(routine.function->begin);
  }
  for (Node node = 0; node + 1 < size(); ++node) {
    Step& step = steps_[node];
    if (step.flow != Flow::call) continue;
    // Rust puts a trap, or a jump to one, after a call that never returns.
    const Step& next = steps_[node + 1];
    const bool jumps = next.flow == Flow::jump && !next.conditional;
    const Node after = jumps ? entry_at(next.target).value_or(node) : node + 1;
    if (final_functions.contains(step.target) || steps_[after].flow == Flow::trap)
      step.is_final = true;
  }
}

bool CodeGraph::never_returns(const Routine& routine) const {
  const AddressRange own{routine.function->begin, routine.function->end};
  return std::none_of(&steps_[routine.begin], steps_.data() + routine.end, [&](const Step& step) {
    const bool jumps_out =
        step.flow == Flow::jump && !step.conditional && !own.contains(step.target);
    return step.flow == Flow::ret || (jumps_out && !step.is_final);
  });
}

std::size_t CodeGraph::callers_of(const Routine& routine) const {
  return static_cast<std::size_t>(
      std::ranges::count(steps_, routine.function->begin, &Step::target));
}

std::optional<CodeGraph::Node> CodeGraph::entry_at(std::uint32_t offset) const {
  const auto found = std::ranges::lower_bound(steps_, offset, {}, &Step::entry);
  if (found == steps_.end() || found->entry != offset) return std::nullopt;
  return static_cast<Node>(found - steps_.begin());
}

std::optional<CodeGraph::Node> CodeGraph::node_at(std::uint32_t offset) const {
  const auto end = std::ranges::upper_bound(steps_, offset, {}, &Step::entry);
  // A delay slot has the entry of its jump, so it is one of the last two.
  const auto start = end - std::min<std::ptrdiff_t>(2, end - steps_.begin());
  const auto found = std::ranges::find(start, end, offset, &Step::offset);
  return found != end ? std::optional(static_cast<Node>(found - steps_.begin())) : std::nullopt;
}

const CodeGraph::Routine& CodeGraph::routine_of(Node node) const {
  return *std::ranges::upper_bound(routines_, node, {}, &Routine::end);
}

const CodeGraph::Routine& CodeGraph::owner_of(Node node) const {
  while (const std::optional<Node> dominator = dominator_of(node)) node = *dominator;
  return routine_of(node);
}

std::array<std::optional<CodeGraph::Node>, 2> CodeGraph::plain_successors_of(Node node) const {
  const Step& step = steps_[node];
  const Routine& routine = routine_of(node);
  std::array<std::optional<Node>, 2> successors;
  const bool goes_on =
      step.conditional || step.flow == Flow::next || (step.flow == Flow::call && !step.is_final);
  if (goes_on && node + 1 < routine.end) successors[0] = node + 1;
  if (step.flow != Flow::jump) return successors;
  successors[1] = entry_at(step.target);
  // A plain jump to the start of another function is a call.
  if (successors[1] && !step.conditional && *successors[1] != routine.begin &&
      routine_of(*successors[1]).begin == *successors[1]) {
    successors[1].reset();
  }
  return successors;
}

void CodeGraph::link() {
  std::vector<bool> reached(size());
  for (const Routine& routine : routines_) reached[routine.begin] = true;
  for (Node node = 0; node < size(); ++node) {
    // Nothing runs the padding after a jump, so it is no way into the code that follows it.
    if (steps_[node].is_padding && !reached[node]) continue;
    for (const std::optional<Node> next : plain_successors_of(node)) {
      if (!next) continue;
      links_.emplace_back(*next, node);
      reached[*next] = true;
    }
  }
  link_jump_tables(reached);
  std::ranges::sort(links_);
  for (const auto& [to, from] : links_) onward_links_.emplace_back(from, to);
  std::ranges::sort(onward_links_);
}

// Jump tables are not read. Code that nothing else leads to counts as a case of the nearest table.
void CodeGraph::link_jump_tables(const std::vector<bool>& reached) {
  for (const Routine& routine : routines_) {
    const auto is_table = [&](Node node) {
      const Step& step = steps_[node];
      return step.flow == Flow::jump && step.target == 0 && step.text == 0;
    };
    Node table = routine.begin;
    while (table < routine.end && !is_table(table)) ++table;
    for (Node node = routine.begin; table < routine.end && node < routine.end; ++node) {
      if (!reached[node] && !steps_[node].is_padding && node != table) {
        links_.emplace_back(node, table);
      }
      if (is_table(node)) table = node;
    }
  }
}

std::span<const CodeGraph::Link> CodeGraph::links_from(Node node) const {
  return std::ranges::equal_range(onward_links_, node, {}, &Link::first);
}

std::span<const CodeGraph::Link> CodeGraph::links_to(Node node) const {
  return std::ranges::equal_range(links_, node, {}, &Link::first);
}

void CodeGraph::order_from(Node root, std::vector<Node>& order) {
  dominators_[root] = size();
  rank_[root] = 1;
  std::vector<std::pair<Node, unsigned>> path = {{root, 0}};
  while (!path.empty()) {
    auto& [node, done] = path.back();
    const std::span<const Link> onward = links_from(node);
    if (done == onward.size()) {
      order.push_back(node);
      rank_[node] = static_cast<std::uint32_t>(order.size());
      path.pop_back();
    } else if (const Node next = onward[done++].second; rank_[next] == 0) {
      rank_[next] = 1;
      path.emplace_back(next, 0);
    }
  }
}

CodeGraph::Node CodeGraph::common_dominator(Node one, Node other) const {
  while (one != other) {
    Node& lower = rank_[one] < rank_[other] ? one : other;
    lower = dominators_[lower];
  }
  return one;
}

// Cooper, Harvey and Kennedy's iteration.
void CodeGraph::find_dominators() {
  constexpr Node unknown = ~Node{0};
  dominators_.assign(size(), unknown);
  rank_.assign(size() + 1, 0);
  rank_.back() = size() + 1;
  std::vector<Node> order;
  for (Node node = 0; node < size(); ++node) {
    if (links_to(node).empty() && !steps_[node].is_padding) order_from(node, order);
  }
  // What remains starts with a loop, or is padding.
  for (Node node = 0; node < size(); ++node) {
    if (rank_[node] == 0) order_from(node, order);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Node node : order | std::views::reverse) {
      Node nearest = dominators_[node];
      for (const auto& [to, from] : links_to(node)) {
        if (dominators_[from] == unknown) continue;
        nearest = nearest == unknown ? from : common_dominator(nearest, from);
      }
      changed = std::exchange(dominators_[node], nearest) != nearest || changed;
    }
  }
}

std::optional<CodeGraph::Node> CodeGraph::dominator_of(Node node) const {
  return dominators_[node] < size() ? std::optional(dominators_[node]) : std::nullopt;
}

bool CodeGraph::dominates(Node dominator, Node node) const {
  while (rank_[node] < rank_[dominator]) node = dominators_[node];
  return node == dominator;
}

bool CodeGraph::has_one_way_in(Node node) const {
  return std::ranges::all_of(links_to(node), [&](const Link& link) {
    return link.second == dominators_[node] || dominates(node, link.second);
  });
}

std::vector<CodeGraph::Node> CodeGraph::ways_into(Node node) const {
  std::vector<Node> ways;
  for (const auto& [to, from] : links_to(node)) {
    if (!dominates(node, from)) ways.push_back(from);
  }
  return ways;
}

bool CodeGraph::is_loop_header(Node node) const {
  return std::ranges::any_of(links_to(node),
                             [&](const Link& link) { return dominates(node, link.second); });
}

std::vector<CodeGraph::Node> CodeGraph::loop_at(Node header) const {
  if (!is_loop_header(header)) return {};
  std::set<Node> body = {header};
  for (std::vector<Node> open = {header}; !open.empty();) {
    const Node node = open.back();
    open.pop_back();
    for (const auto& [to, from] : links_to(node)) {
      if (node == header && !dominates(header, from)) continue;
      if (body.insert(from).second) open.push_back(from);
    }
  }
  return {body.begin(), body.end()};
}

std::optional<CodeGraph::Node> CodeGraph::loop_around(std::span<const Node> nodes) const {
  for (std::optional header = nodes.front(); header; header = dominator_of(*header)) {
    const std::vector<Node> body = loop_at(*header);
    const auto is_inside = [&](Node node) { return std::ranges::binary_search(body, node); };
    if (std::ranges::all_of(nodes, is_inside)) return header;
  }
  return std::nullopt;
}

}  // namespace braid::binary
