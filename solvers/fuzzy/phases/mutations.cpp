// AFL's two stages, confined to the goal's free bytes. Mutations of several bytes apply only to
// input groups, which say where the fields are and in which byte order.
#include <algorithm>

#include <braid/solvers/fuzzy/phases.hpp>
#include <braid/solvers/fuzzy/search.hpp>

namespace braid::solvers::phases {
namespace {

// The largest number that AFL adds or subtracts.
constexpr unsigned max_increment = 35;

// The paper's number of havoc candidates is the larger of these.
constexpr std::size_t min_havoc_candidates = 100;
constexpr std::size_t havoc_candidates_per_byte = 20;

// As in AFL, a candidate gets 2 to 2^7 stacked mutations.
constexpr unsigned max_stack_exponent = 7;

// One havoc mutation takes about as long as this many evaluations in a batch.
constexpr std::uint64_t mutation_cost = 64;

// Round numbers, and the limits of the integer types.
constexpr auto well_known = std::to_array<std::int64_t>(
    {0,      1,       -1,      16,     32,      64,         100,           127,       128,
     -128,   -129,    255,     256,    512,     1000,       1024,          4096,      0x7fff,
     0x8000, -0x8000, -0x8001, 0xffff, 0x10000, 0x7fffffff, -0x80000000LL, INT64_MAX, INT64_MIN});

void mutate_deterministically(Search& search, const InputGroup& group) {
  const Value value = search.get(group);
  for (const unsigned length : {1U, 2U, 4U}) {
    for (unsigned low = 0; low + length <= group.width(); ++low) {
      search.propose(group, value ^ ones(length) << low);
    }
  }
  for (const unsigned length : {8U, 16U, 32U}) {
    for (unsigned low = 0; low + length <= group.width(); low += 8) {
      search.propose(group, value ^ ones(length) << low);
    }
  }
  for (const std::int64_t number : well_known) search.propose(group, static_cast<Value>(number));
  for (unsigned low = 0; low < group.width() && !search.finished(); low += 8) {
    for (Value increment = 1; increment <= max_increment; ++increment) {
      search.propose(group, value + (increment << low));
      search.propose(group, value - (increment << low));
    }
  }
}

Value random_mutation(Search& search, Value value, unsigned width) {
  const auto& constants = search.analysis().constants;
  const auto some_bit = static_cast<unsigned>(search.random(width));
  const unsigned some_byte = some_bit / 8 * 8;
  // clang-format off
  switch (search.random(constants.empty() ? 6 : 7)) {
    case 0:  return value ^ Value{1} << some_bit;
    case 1:  return value ^ search.random_bits(8) << some_byte;
    case 2:  return value + 1 + search.random(max_increment);
    case 3:  return value - 1 - search.random(max_increment);
    case 4:  return search.random_bits(some_bit + 1);
    case 5:  return static_cast<Value>(well_known[search.random(well_known.size())]);
    default: return constants[search.random(constants.size())];
  }
  // clang-format on
}

}  // namespace

void deterministic(Search& search) {
  for (const InputGroup& group : search.analysis().groups) {
    if (search.finished()) return;
    mutate_deterministically(search, group);
  }
}

void havoc(Search& search) {
  const auto& groups = search.analysis().groups;
  if (groups.empty()) return;
  const std::size_t candidates =
      std::max(min_havoc_candidates, havoc_candidates_per_byte * search.bytes().size());
  for (std::size_t i = 0; i < candidates && !search.finished(); ++i) {
    std::size_t stack = 2U << search.random(max_stack_exponent);
    // Beyond a few for each group, mutations would only overwrite one another.
    if (!search.as_published()) stack = std::min(stack, 2 * groups.size());
    search.charge(stack * mutation_cost);
    for (std::size_t k = 0; k < stack; ++k) {
      const InputGroup& group = groups[search.random(groups.size())];
      const Value value = random_mutation(search, search.get(group), group.width());
      // A forbidden value would waste the whole stack, so such a byte keeps its old value.
      for (const auto [byte, shift] : group.members) {
        const auto part = static_cast<std::uint8_t>(value >> shift);
        if (search.allowed(byte).contains(part)) search.set(byte, part);
      }
    }
    search.submit();
  }
}

}  // namespace braid::solvers::phases
