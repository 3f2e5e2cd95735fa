#include <braid/stages/detail/operands/patch.hpp>

#include <algorithm>
#include <unordered_set>

#include <braid/stages/detail/messages/focus.hpp>

namespace braid::operands {

Bytes Patch::applied_to(ByteView input) const {
  const ByteView head = input.first(std::min(offset, input.size()));
  const ByteView tail = input.subspan(std::min(offset + replaced, input.size()));
  Bytes patched(offset + bytes.size() + tail.size());
  std::ranges::copy(head, patched.data());
  std::ranges::copy(tail, std::ranges::copy(bytes, patched.data() + offset).out);
  return patched;
}

void keep_line_ending(std::vector<Proposal>& proposals, ByteView message) {
  const ByteView ending = messages::line_ending(message);
  if (ending.empty()) return;
  const std::size_t end_of_line = message.size() - ending.size();
  for (Proposal& proposal : proposals) {
    for (Patch patch : std::vector(proposal.patches)) {
      if (patch.offset > end_of_line || patch.offset + patch.replaced <= end_of_line) continue;
      patch.replaced = end_of_line - patch.offset;
      proposal.patches.push_back(std::move(patch));
    }
  }
}

std::vector<Patch> choose(std::vector<Proposal> proposals, std::size_t count, Frontier& frontier,
                          Backoff backoff, Random& random) {
  std::vector<Patch> chosen;
  std::unordered_set<std::uint64_t> seen;
  for (; !proposals.empty() && chosen.size() < count; proposals.pop_back()) {
    std::swap(random.pick(proposals), proposals.back());
    if (!frontier.admit(proposals.back().goal, backoff, random)) continue;
    for (Patch& patch : proposals.back().patches) {
      const std::uint64_t hash = mix(mix(patch.offset, patch.replaced), content_hash(patch.bytes));
      if (seen.insert(hash).second) chosen.push_back(std::move(patch));
    }
  }
  return chosen;
}

}  // namespace braid::operands
