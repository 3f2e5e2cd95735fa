#include <braid/binary/flow/unseen_code.hpp>

#include <deque>
#include <unordered_set>

namespace braid::binary {
namespace {

// Counting further would change no ranking, and would take long in a large library.
constexpr std::uint64_t most_bytes = 256 << 10;
constexpr std::size_t most_callees = 6;

// The code after a call of one of these functions belongs to another path.
bool never_returns(std::string_view callee) {
  return is_among(callee.substr(0, callee.find('@')),
                  {"abort", "exit", "_exit", "__assert_fail", "__cxa_throw", "__stack_chk_fail",
                   "longjmp", "siglongjmp", "_Unwind_Resume"});
}

class UnseenCodeSearch {
 public:
  explicit UnseenCodeSearch(FlowGraph& graph) : graph_(graph), file_(graph.file()) {}

  UnseenCode from(std::uint32_t offset) {
    add(offset);
    for (; !waiting_.empty() && unseen_.bytes < most_bytes; waiting_.pop_front()) {
      follow_exits(*waiting_.front());
    }
    return std::move(unseen_);
  }

 private:
  bool add(std::uint32_t offset) {
    const Block* block = graph_.block_at(offset);
    if (block == nullptr || block->executed || !known_.insert(block).second) return false;
    unseen_.bytes += block->size();
    unseen_.blocks.push_back(block->begin);
    waiting_.push_back(block);
    return true;
  }

  void follow_exits(const Block& block) {
    const bool is_new = block.target && add(*block.target);
    if (block.flow == Flow::jump && !block.target) {
      for (const std::uint32_t each : graph_.cases_of(block)) add(each);
    }

    bool goes_on = block.conditional || block.flow == Flow::next;
    if (block.flow == Flow::call) {
      const std::string callee = file_.callee_of(*file_.instruction_at(block.last));
      if (is_new && !callee.empty() && unseen_.callees.size() < most_callees) {
        unseen_.callees.push_back(callee);
      }
      goes_on = goes_on || !never_returns(callee);
    }
    if (goes_on && file_.function_at(block.end) == file_.function_at(block.begin)) {
      add(block.end);
    }
  }

  FlowGraph& graph_;
  const ModuleFile& file_;
  UnseenCode unseen_;
  std::unordered_set<const Block*> known_;
  std::deque<const Block*> waiting_;
};

}  // namespace

UnseenCode unseen_code_from(FlowGraph& graph, std::uint32_t offset) {
  return UnseenCodeSearch(graph).from(offset);
}

}  // namespace braid::binary
