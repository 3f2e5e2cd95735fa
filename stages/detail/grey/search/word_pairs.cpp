#include <braid/stages/detail/grey/search/word_pairs.hpp>

#include <bit>
#include <utility>

namespace braid::grey {
namespace {

// The byte of the operand that follows the cursor's byte bit for bit, if nothing else changes.
std::optional<std::size_t> lane_of(const Condition& condition) {
  const Sample first = condition.samples.front();
  std::uint64_t changed = 0;
  for (const Sample sample : condition.samples) changed |= sample.operand ^ first.operand;
  if (changed == 0) return std::nullopt;
  const std::size_t lane = static_cast<std::size_t>(std::countr_zero(changed)) / 8;
  for (const Sample sample : condition.samples) {
    const auto flipped = static_cast<std::uint64_t>(sample.value ^ first.value) << 8 * lane;
    if (sample.operand != (first.operand ^ (flipped & changed))) return std::nullopt;
  }
  return lane;
}

std::optional<WordPair> solve_at(const Problem& problem, std::size_t offset) {
  const Field first{offset, problem.condition.width};
  const Field second{first.end(), first.size};
  Bytes input(problem.seed.begin(), problem.seed.end());
  if (!problem.grow(input, second.end())) return std::nullopt;
  const auto probe = [&](std::uint64_t a, std::uint64_t b) {
    first.write(input, a);
    second.write(input, b);
    return problem.probe(input, 0);
  };

  const std::uint64_t ones = mask_of(first.size);
  std::uint64_t known = 0;
  std::uint64_t k = 0;
  std::uint64_t l = 0;
  for (const std::uint64_t a : {std::uint64_t{0}, ones}) {
    for (const std::uint64_t b : {std::uint64_t{0}, ones}) {
      const auto operand = probe(a, b);
      if (!operand) return std::nullopt;
      const std::uint64_t right = ~*operand & ones;
      if ((right & known) != 0) return std::nullopt;
      known |= right;
      k |= a & right;
      l |= b & right;
    }
  }
  if (known != ones || probe(k, l) != 0) return std::nullopt;
  return WordPair{std::move(input), offset, second.end()};
}

}  // namespace

std::optional<WordPair> solve_word_pair(const Problem& problem) {
  const Condition& condition = problem.condition;
  if (condition.relation != Relation::equality || condition.target != 0) return std::nullopt;
  const std::optional<std::size_t> lane = lane_of(condition);
  if (!lane || *lane > problem.cursor.offset) return std::nullopt;
  const std::size_t word = problem.cursor.offset - *lane;
  if (auto found = solve_at(problem, word)) return found;
  return word >= condition.width ? solve_at(problem, word - condition.width) : std::nullopt;
}

}  // namespace braid::grey
