#include <braid/stages/detail/operands/patch.hpp>

#include <algorithm>
#include <cctype>
#include <optional>
#include <unordered_set>

#include <braid/stages/detail/messages/focus.hpp>

namespace braid::operands {
namespace {

// A command's argument cannot be found, and so not patched, if it is missing or only one byte long.
// So a keyword that leaves no more of its line gets one, which passes for a word and for a number.
std::optional<Patch> with_argument(Patch keyword, std::size_t end_of_line) {
  if (!keyword.is_token || keyword.offset > end_of_line ||
      keyword.offset + keyword.replaced + 2 < end_of_line) {
    return std::nullopt;
  }
  if (std::isalnum(keyword.bytes.back()) != 0) keyword.bytes.push_back(' ');
  std::ranges::copy(view_of("4173"), std::back_inserter(keyword.bytes));
  return Patch{keyword.offset, end_of_line - keyword.offset, std::move(keyword.bytes)};
}

}  // namespace

Bytes Patch::applied_to(ByteView input) const {
  const ByteView head = input.first(std::min(offset, input.size()));
  const ByteView tail = input.subspan(std::min(offset + replaced, input.size()));
  Bytes patched(offset + bytes.size() + tail.size());
  std::ranges::copy(head, patched.data());
  std::ranges::copy(tail, std::ranges::copy(bytes, patched.data() + offset).out);
  return patched;
}

void keep_line_ending(std::vector<Proposal>& proposals, ByteView message) {
  const std::size_t end_of_line = message.size() - messages::line_ending(message).size();
  for (Proposal& proposal : proposals) {
    if (proposal.patches.empty()) continue;
    const Patch first = proposal.patches.front();
    for (Patch patch : std::vector(proposal.patches)) {
      if (patch.offset > end_of_line || patch.offset + patch.replaced <= end_of_line) continue;
      patch.replaced = end_of_line - patch.offset;
      proposal.patches.push_back(std::move(patch));
    }
    // It goes first, because the corpus keeps only the first input to get past the keyword.
    if (std::optional<Patch> patch = with_argument(first, end_of_line)) {
      proposal.patches.insert(proposal.patches.begin(), std::move(*patch));
    }
  }
}

std::vector<Patch> choose(std::vector<Proposal> proposals, std::size_t count, Frontier& frontier,
                          Backoffs backoffs, Random& random) {
  ++backoffs.for_guesses.key;  // They are counted apart.
  std::vector<Patch> chosen;
  std::unordered_set<std::uint64_t> seen;
  for (; !proposals.empty() && chosen.size() < count; proposals.pop_back()) {
    std::swap(random.pick(proposals), proposals.back());
    const Backoff own = proposals.back().is_guess ? backoffs.for_guesses : backoffs.usual;
    if (!frontier.admit(proposals.back().goal, own, random)) continue;
    for (Patch& patch : proposals.back().patches) {
      const std::uint64_t hash = mix(mix(patch.offset, patch.replaced), content_hash(patch.bytes));
      patch.goal = proposals.back().goal;
      if (seen.insert(hash).second) chosen.push_back(std::move(patch));
    }
  }
  return chosen;
}

}  // namespace braid::operands
