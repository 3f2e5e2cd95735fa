#include <braid/stages/detail/dead_ends/detour.hpp>

#include <algorithm>
#include <ranges>

#include <braid/stages/detail/change.hpp>
#include <braid/stages/detail/operands/patch.hpp>
#include <braid/stages/mutators.hpp>

namespace braid::detail {
namespace {

using operands::Patch;

// Of several mutations, one may have led to the code and another to the failure.
Bytes partly_undone(const Bytes& input, ByteView parent, Stretch change, Random& random) {
  const std::size_t cut = random.between(change.begin, change.end);
  const std::size_t tail = input.size() - cut;
  const auto replaced = [&](std::size_t offset, std::size_t size, ByteView with) {
    return Patch{offset, size, {with.begin(), with.end()}}.applied_to(input);
  };
  const bool aligns_ends = random.one_in(2);
  const std::size_t in_parent =
      aligns_ends ? parent.size() - std::min(tail, parent.size()) : std::min(cut, parent.size());
  return random.one_in(2) ? replaced(0, cut, parent.first(in_parent))
                          : replaced(cut, tail, parent.subspan(in_parent));
}

// Huge sizes and counts are the usual cause of a failure, and zeros the next.
void make_small(Bytes& input, std::size_t from, Random& random) {
  const std::size_t begin = from + (random.one_in(2) ? 0 : random.below(2U << random.below(7)));
  if (begin >= input.size()) return;
  const std::size_t most = random.one_in(3) ? input.size() : 2U << random.below(5);
  const auto stretch = std::span(input).subspan(begin, std::min(most, input.size() - begin));
  std::ranges::fill(stretch, 0);
  if (random.one_in(2)) random.pick(stretch) = static_cast<std::uint8_t>(random.between(1, 4));
}

}  // namespace

Bytes detour(const Bytes& dead_end, ByteView parent, std::size_t max_size, Random& random,
             const Tokens& tokens) {
  const Stretch change = change_from(parent, dead_end);
  const std::size_t near = random.one_in(2) ? change.end : random.between(change.begin, change.end);
  // A change that is no wider than a field has most likely a single cause.
  const bool is_compound = change.end - change.begin > sizeof(std::uint64_t);
  Bytes mutant = dead_end;
  if (is_compound && random.one_in(3)) {
    mutant = partly_undone(dead_end, parent, change, random);
  } else if (random.one_in(5)) {
    mutant.resize(std::min(near + random.between(1, 2U << random.below(6)), mutant.size()));
  } else if (random.one_in(2)) {
    make_small(mutant, near, random);
  }
  mutant.resize(std::min(mutant.size(), max_size));
  while (mutant == dead_end) mutate_once(mutant, max_size, random, tokens);
  return mutant;
}

}  // namespace braid::detail
