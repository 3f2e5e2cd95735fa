// Range interval brute force. If the goal's free bytes can take few values, tries them all, which
// may also prove that there is no answer. Otherwise it tries each group's extremes, and every
// value of the groups whose ranges are small.
//
// The sweep is brute force on the scale that batches make affordable, as a last resort. It needs
// no structure in the goal, so it also finds 16 bits of a hash.
#include <algorithm>

#include <braid/solvers/fuzzy/phases.hpp>
#include <braid/solvers/fuzzy/search.hpp>

namespace braid::solvers::phases {
namespace {

// The paper's limits: for a goal as a whole, and for one group among several.
constexpr std::uint64_t max_combinations = 2048;
constexpr std::uint64_t max_group_values = 512;

// The sweep enumerates up to three bytes. The default budget ends it a little after two.
constexpr std::uint64_t max_swept = 1 << 24;

// As many of the free bytes, least constrained first, as have `limit` combinations between them.
std::span<const std::uint32_t> bytes_within(Search& search, std::uint64_t limit) {
  std::uint64_t combinations = 1;
  const auto end = std::ranges::find_if(search.bytes(), [&](std::uint32_t byte) {
    combinations *= search.allowed(byte).size();
    return combinations > limit;
  });
  return {search.bytes().begin(), end};
}

// Counts through the allowed values like an odometer. Returns whether it got to the end.
bool try_all_combinations(Search& search, std::span<const std::uint32_t> bytes) {
  std::vector<std::vector<std::uint8_t>> values;
  for (const std::uint32_t byte : bytes) values.push_back(search.allowed(byte).values());
  std::vector<std::size_t> position(bytes.size());
  while (!search.finished()) {
    for (std::size_t i = 0; i < bytes.size(); ++i) search.set(bytes[i], values[i][position[i]]);
    search.submit();
    std::size_t wheel = 0;
    while (wheel < bytes.size() && ++position[wheel] == values[wheel].size()) position[wheel++] = 0;
    if (wheel == bytes.size()) return true;
  }
  return false;
}

bool try_all_values(Search& search, const InputGroup& group) {
  const WrappedInterval range = search.range(group.expr);
  for (Value offset = 0; offset <= range.span(); ++offset) {
    if (search.finished()) return false;
    search.propose(group, range.first() + offset);
  }
  return true;
}

}  // namespace

void brute_force(Search& search) {
  const auto& groups = search.analysis().groups;
  if (!search.as_published() &&
      bytes_within(search, max_combinations).size() == search.bytes().size()) {
    if (try_all_combinations(search, search.bytes())) search.declare_exhausted();
    return;
  }
  if (groups.size() == 1 && search.range(groups.front().expr).span() < max_combinations) {
    if (try_all_values(search, groups.front())) search.declare_exhausted();
    return;
  }

  std::vector<std::pair<Value, const InputGroup*>> small;
  for (const InputGroup& group : groups) {
    if (search.finished()) return;
    const WrappedInterval range = search.range(group.expr);
    search.propose(group, range.first());
    search.propose(group, range.last());
    if (range.span() < max_group_values) small.emplace_back(range.span(), &group);
  }
  std::ranges::sort(small);
  if (search.as_published() && !small.empty()) small.resize(1);
  Value tried = 0;
  for (const auto& [span, group] : small) {
    tried += span + 1;
    if (tried > max_combinations || !try_all_values(search, *group)) return;
  }
}

void sweep(Search& search) {
  if (!search.is_first_attempt()) return;
  const auto bytes = bytes_within(search, max_swept);
  if (try_all_combinations(search, bytes) && bytes.size() == search.bytes().size()) {
    search.declare_exhausted();
  }
}

}  // namespace braid::solvers::phases
