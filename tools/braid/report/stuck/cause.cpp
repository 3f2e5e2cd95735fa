#include "report/stuck/cause.hpp"

#include <algorithm>

namespace braid::report {
namespace {

using binary::Flow;

// How many comparisons to look back for a flag's origin. This leaves room for the check of a stack
// canary, and for a flag that is passed up through a wrapper.
constexpr std::size_t look_behind = 4;
constexpr int longest_loop = 4;  // In blocks.

bool is_mismatch(const Comparison& comparison) {
  return comparison.relation == Relation::equality && comparison.left != comparison.right;
}

bool tests_a_flag(const Comparison& comparison) {
  const auto is_flag = [&](std::uint64_t value) {
    return value <= 1 || value == ~std::uint64_t{0} >> (64 - 8 * comparison.width);
  };
  return comparison.of_integers() && is_flag(comparison.left) && is_flag(comparison.right);
}

class Reader {
 public:
  Reader(RunLog log, const std::set<CodeLocation>& one_way, ExecutedCode& executed)
      : log_(log), one_way_(one_way), executed_(executed) {}

  // The executions of the branch's own comparison. That of floats, or of a Thumb IT block, is
  // logged a little before the branch.
  [[nodiscard]] std::vector<std::size_t> positions_of(CodeLocation branch) const {
    const CodeLocation begin = branch - offset_of(branch) + executed_.block_at(branch)->begin;
    std::vector<std::size_t> positions;
    CodeLocation nearest = begin;
    for (std::size_t position = 0; position < log_.comparisons.size(); ++position) {
      const CodeLocation site = log_.comparisons[position].site;
      if (site < nearest || site > branch) continue;
      if (std::exchange(nearest, site) != site) positions.clear();
      positions.push_back(position);
    }
    return positions;
  }

  [[nodiscard]] Cause cause_at(std::size_t position) const {
    Cause cause{log_.comparisons[position]};
    const CodeLocation site = cause.comparison.site;
    cause.occurrence = static_cast<std::uint32_t>(
        std::ranges::count(log_.comparisons.first(position), site, &Comparison::site));
    const Block* call = call_before(site);
    if (call == nullptr || cause.comparison.right != 0) return cause;

    const ModuleCode& code = *executed_.module_at(site);
    const std::string callee = code.file.callee_of(*code.file.instruction_at(call->last));
    const std::string name = callee.substr(0, callee.find('@'));
    std::uint32_t skipped = 0;
    for (const CallOperands& each : log_.calls) {
      // A return address in Thumb code is odd.
      if (!name.ends_with("cmp") || each.site - code.location(call->end) > 1) continue;
      if (skipped++ == cause.occurrence) return {cause.comparison, cause.occurrence, each, name};
    }
    return cause;
  }

  // The comparison that has just set the flag which is tested at this position.
  [[nodiscard]] std::optional<std::size_t> origin_of_flag(std::size_t position) const {
    const CodeLocation test = log_.comparisons[position].site;
    if (!tests_a_flag(log_.comparisons[position])) return std::nullopt;
    for (std::size_t back = 1; back <= std::min(look_behind, position); ++back) {
      const Comparison& earlier = log_.comparisons[position - back];
      const Block* block = executed_.block_at(earlier.site);
      if (block == nullptr || !is_mismatch(earlier) || tests_a_flag(earlier)) continue;
      const bool branches = block->conditional && block->last == offset_of(earlier.site);
      if (function_at(earlier.site) == function_at(test)) {
        return branches ? std::nullopt : std::optional(position - back);
      }
      // A callee whose branches have all gone both ways is not what holds the caller back.
      const bool held_back = !branches || has_one_way_branch(earlier.site);
      return held_back && call_before(test) != nullptr ? std::optional(position - back)
                                                       : std::nullopt;
    }
    return std::nullopt;
  }

  // How often this comparison has run since another function last made one.
  [[nodiscard]] std::uint32_t earlier_rounds(std::size_t position) const {
    const CodeLocation site = log_.comparisons[position].site;
    std::uint32_t rounds = 0;
    for (; position > 0; --position) {
      const CodeLocation earlier = log_.comparisons[position - 1].site;
      if (function_at(earlier) != function_at(site)) break;
      rounds += earlier == site ? 1U : 0U;
    }
    return rounds;
  }

  // Whether the next comparison is a mismatch that ends the loop which this one would end.
  [[nodiscard]] bool loop_breaks_after(std::size_t position) const {
    if (position + 1 >= log_.comparisons.size()) return false;
    const Comparison& next = log_.comparisons[position + 1];
    const CodeLocation here = log_.comparisons[position].site;
    return is_mismatch(next) && next.site != here && function_at(next.site) == function_at(here) &&
           leads_to(executed_.module_at(here)->graph, offset_of(next.site),
                    executed_.block_at(here), longest_loop);
  }

 private:
  [[nodiscard]] const binary::Function* function_at(CodeLocation site) const {
    const ModuleCode* code = executed_.module_at(site);
    return code != nullptr ? code->file.function_at(offset_of(site)) : nullptr;
  }

  [[nodiscard]] const Block* call_before(CodeLocation site) const {
    const Block* block = executed_.block_at(site);
    if (block == nullptr) return nullptr;
    const Block* before = executed_.module_at(site)->graph.block_at(block->begin - 1);
    return before != nullptr && before->flow == Flow::call && before->executed ? before : nullptr;
  }

  [[nodiscard]] bool has_one_way_branch(CodeLocation site) const {
    const binary::Function* function = function_at(site);
    if (function == nullptr) return false;
    const ModuleCode& code = *executed_.module_at(site);
    return one_way_.lower_bound(code.location(function->begin)) !=
           one_way_.lower_bound(code.location(function->end));
  }

  static bool leads_to(FlowGraph& graph, std::uint32_t from, const Block* goal, int steps) {
    const Block* block = graph.block_at(from);
    if (block == goal || block == nullptr || steps == 0) return block == goal;
    const bool goes_on = block->conditional || block->flow == Flow::next;
    return (goes_on && leads_to(graph, block->end, goal, steps - 1)) ||
           (block->flow == Flow::jump && block->target &&
            leads_to(graph, *block->target, goal, steps - 1));
  }

  RunLog log_;
  const std::set<CodeLocation>& one_way_;
  ExecutedCode& executed_;
};

}  // namespace

std::pair<Bytes, Bytes> Cause::compared_in(const CallOperands& operands) const {
  const bool of_strings = callee.find("str") != std::string::npos;
  const bool bounded = !of_strings || callee.find("strn") != std::string::npos;
  const auto compared = [&](const CallOperands::Operand& operand) {
    ByteView bytes = ByteView(operand.bytes).first(std::min<std::size_t>(operand.size, 32));
    if (bounded) bytes = bytes.first(std::min<std::size_t>(bytes.size(), operands.third_argument));
    return Bytes(bytes.begin(), of_strings ? std::ranges::find(bytes, 0) : bytes.end());
  };
  return {compared(operands.left), compared(operands.right)};
}

std::vector<Cause> possible_causes(CodeLocation branch, RunLog log,
                                   const std::set<CodeLocation>& one_way, ExecutedCode& executed) {
  const Reader reader(log, one_way, executed);
  const std::vector<std::size_t> own = reader.positions_of(branch);
  if (own.empty()) return {};

  std::vector<Cause> causes = {reader.cause_at(own.front())};
  if (const auto origin = reader.origin_of_flag(own.front()); origin && !causes.front().call) {
    causes.insert(causes.begin(), reader.cause_at(*origin));
    // Only the first round of a loop is still reached once the input has changed.
    causes.front().occurrence -= reader.earlier_rounds(*origin);
  }
  if (reader.loop_breaks_after(own.back())) {
    causes.push_back({log.comparisons[own.back() + 1]});
  }
  if (own.size() > 1) causes.push_back(reader.cause_at(own.back()));
  return causes;
}

}  // namespace braid::report
