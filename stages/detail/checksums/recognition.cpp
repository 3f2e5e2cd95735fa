#include <algorithm>
#include <functional>
#include <numeric>
#include <unordered_set>

#include <braid/observers/call_text.hpp>
#include <braid/stages/detail/checksums/checksums.hpp>
#include <braid/stages/detail/numbers/numerals.hpp>
#include <braid/stages/detail/operands/alignment.hpp>
#include <braid/stages/detail/operands/field_finder.hpp>
#include <braid/stages/influence.hpp>

namespace braid::operands {
namespace {

// A checksum must depend on more bytes than an ordinary number has, such as a length field.
constexpr std::size_t fewest_summed_bytes = 5;
constexpr std::size_t max_runs = 48;
constexpr std::size_t shortest_digest = 4;

// A possible checksum, guessed from one execution of its site.
struct Candidate {
  Checksum checksum;
  std::size_t occurrence;
  ByteView input;
  Check check;
};

class CandidateTest {
 public:
  CandidateTest(Candidate& candidate, const Runner& runner, Random& random)
      : candidate_(candidate), runner_(runner), random_(random) {}

  bool confirms() {
    // Changing the stored value must flip the check, and must leave the computed value as it was.
    Check swapped = candidate_.check;
    if (swapped.passes()) swapped.computed.back() = swapped.computed.back() == '1' ? '2' : '1';
    for (const Patch& repair : candidate_.checksum.repairs(candidate_.input, swapped)) {
      const std::optional<Check> now = check_of(repair.applied_to(candidate_.input));
      if (!now || now->computed != candidate_.check.computed ||
          now->passes() == candidate_.check.passes()) {
        continue;
      }
      candidate_.checksum.remember(repair, candidate_.input.size());
      return sums_many_bytes(repair);
    }
    return false;
  }

 private:
  std::optional<Check> check_of(const Bytes& input) {
    const bool is_call = candidate_.checksum.form == Checksum::Form::block;
    std::vector<Check> checks =
        candidate_.checksum.checks_in(is_call ? runner_.log_with_calls(input) : runner_.log(input));
    if (candidate_.occurrence >= checks.size()) return std::nullopt;
    return std::move(checks[candidate_.occurrence]);
  }

  bool sums_many_bytes(const Patch& field) {
    const Bytes input(candidate_.input.begin(), candidate_.input.end());
    const auto change = [&](std::size_t offset) {
      const bool stored = offset - field.offset < field.replaced;
      return static_cast<std::uint8_t>(input[offset] ^ (stored ? 0 : random_.between(1, 0xff)));
    };
    const auto effect = [&](const Bytes& changed) {
      const std::optional<Check> now = check_of(changed);
      if (!now) return Effect::not_reached;
      return differs(now->computed) ? Effect::changed : Effect::none;
    };
    return influences(input, {fewest_summed_bytes, max_runs, change, effect}, random_).size() ==
           fewest_summed_bytes;
  }

  // One input byte changes most of a digest, but only one byte of a block passed to memcpy.
  [[nodiscard]] bool differs(const Bytes& computed) const {
    const Bytes& before = candidate_.check.computed;
    if (candidate_.checksum.form != Checksum::Form::block || computed.size() != before.size()) {
      return computed != before;
    }
    return std::transform_reduce(before.begin(), before.end(), computed.begin(), 0, std::plus{},
                                 std::not_equal_to{}) > 1;
  }

  Candidate& candidate_;
  const Runner& runner_;
  Random& random_;
};

// A comparison is a candidate if it fails and colourisation changed the computed side, or if it
// passes with a value above 255.
std::vector<Candidate> candidates_in_comparison(const Aligned& pair, const ColouredRuns& runs,
                                                const FieldFinder& fields,
                                                const NumeralIndex& numerals) {
  const Comparison& one = *pair.one;
  std::vector<Candidate> candidates;
  for (const Side side : {&Comparison::left, &Comparison::right}) {
    const bool passes = one.left == one.right && pair.other->left == pair.other->right;
    if (passes ? one.left <= 0xff : !pair.varies(opposite(side))) continue;
    const auto candidate = [&](Checksum checksum, ByteView input, const Comparison& seen) {
      checksum.site = one.site;
      checksum.stored_is_left = side == &Comparison::left;
      candidates.push_back(
          {checksum, pair.occurrence, input, checksum.checks_in({{&seen, 1}, {}})[0]});
    };
    for (const Field field :
         fields.find({one.*side, pair.other->*side, pair.other->*opposite(side), one.width})) {
      if (!passes && !pair.varies(side)) break;
      candidate({.size = field.size,
                 .order = field.order,
                 .ends = {static_cast<std::int64_t>(field.end())}},
                runs.coloured.input, *pair.other);
    }
    for (const Numeral& numeral : numerals.integers(one.*side, one.width)) {
      if (numeral.size < 2) continue;
      candidate({.form = Checksum::Form::numeral,
                 .base = numeral.base,
                 .ends = {static_cast<std::int64_t>(numeral.offset + numeral.size)}},
                runs.plain.input, one);
    }
  }
  return candidates;
}

// A digest looks random, unlike the structures and blank buffers that most calls are given.
bool looks_random(const Bytes& block) {
  const std::unordered_set<std::uint8_t> values(block.begin(), block.end());
  return values.size() >= std::min<std::size_t>(block.size(), 16) / 2 &&
         std::ranges::count(block, 0) <= 1 + std::ssize(block) / 16;
}

// A block that shares bytes with the input is a copy made by an earlier call, not a digest.
bool shares_a_stretch(ByteView block, ByteView input) {
  for (; block.size() >= shortest_digest; block = block.subspan(shortest_digest)) {
    if (!std::ranges::search(input, block.first(shortest_digest)).empty()) return true;
  }
  return false;
}

std::vector<Candidate> candidates_in_call(const CallOperands& call, ByteView input) {
  if (call.left.constant || call.right.constant) return {};
  std::vector<Candidate> candidates;
  for (const bool stored_is_left : {true, false}) {
    // The size is memcmp's third argument, or else the length of a digest printed for strcmp.
    const std::size_t size = call.third_argument - 1 < CallOperands::capacity
                                 ? call.third_argument
                                 : text_in(stored_is_left ? call.right : call.left).size();
    const Checksum checksum{call.site, stored_is_left, Checksum::Form::block, size};
    const Check check = checksum.checks_in({{}, {&call, 1}})[0];
    if (size < shortest_digest || check.stored.size() != check.computed.size() ||
        !looks_random(check.computed) || checksum.repairs(input, check).empty() ||
        (!check.passes() && shares_a_stretch(check.computed, input))) {
      continue;
    }
    candidates.push_back({checksum, 0, input, check});
  }
  return candidates;
}

}  // namespace

void recognise_checksums(const ColouredRuns& runs, Checksums& checksums, const Runner& runner,
                         Random& random) {
  const auto judge = [&](std::vector<Candidate> candidates) {
    if (candidates.empty()) return;
    const CodeLocation site = candidates.front().checksum.site;
    if (checksums.knows(site) || !runner.admit({site, candidates.front().check.passes()})) return;
    for (Candidate& candidate : candidates) {
      if (CandidateTest(candidate, runner, random).confirms())
        return checksums.add(candidate.checksum);
    }
  };

  const FieldFinder fields(runs.plain.input, runs.coloured.input);
  const NumeralIndex numerals(runs.plain.input);
  for (const Aligned& pair : align(runs.plain.comparisons, runs.coloured.comparisons)) {
    if (pair.is_first_or_last() && pair.one->relation == Relation::equality) {
      judge(candidates_in_comparison(pair, runs, fields, numerals));
    }
  }
  std::unordered_set<CodeLocation> seen;
  for (const CallOperands& call : runs.calls) {
    if (seen.insert(call.site).second) judge(candidates_in_call(call, runs.coloured.input));
  }
}

}  // namespace braid::operands
