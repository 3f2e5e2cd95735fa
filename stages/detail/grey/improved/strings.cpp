#include <braid/stages/detail/grey/improved/strings.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace braid::grey {
namespace {

constexpr std::size_t max_pieces = 128;

// The trial values are letters, because a string often has to get past a tokeniser first.
constexpr std::array<std::uint8_t, 3> trial_values = {'q', 'r', 's'};

// The value that would remove the difference that `seen` shows.
std::optional<std::uint8_t> wanted_byte(const Condition& condition, const ModularLine& line,
                                        Sample seen) {
  const Wide wanted =
      seen.value + line.rise * sign_extend(condition.target - seen.operand, condition.width);
  // Negative values are allowed because the target may compare signed chars.
  if (wanted < -0x80 || wanted > 0xff) return std::nullopt;
  return static_cast<std::uint8_t>(wanted);
}

// The difference that a wrong value causes reveals the right one. A trial value may itself be
// right, and then shows the next byte's difference instead, so two trials must agree.
std::optional<std::uint8_t> find_byte(const Problem& problem, const ModularLine& line, Bytes input,
                                      std::size_t offset) {
  std::vector<std::uint8_t> answers;
  for (const std::uint8_t trial : trial_values) {
    input[offset] = trial;
    const auto operand = problem.probe(input, 0);
    if (!operand) continue;
    const auto answer = wanted_byte(problem.condition, line, {trial, *operand});
    if (!answer) continue;
    if (std::ranges::count(answers, *answer) > 0) return answer;
    answers.push_back(*answer);
  }
  return std::nullopt;
}

// Solves one round of a loop, in which the operand was `seen`.
bool solve_round(const Problem& problem, ModularLine line, Bytes& input, Field field,
                 std::uint32_t repetition, std::uint64_t seen) {
  line.origin.operand = seen;
  const std::vector<Wide> steps = solve_equality(line, problem.condition.target);
  Bytes changed = input;
  if (steps.empty() || !problem.grow(changed, field.end())) return false;
  field.write(changed, field.read(changed) + static_cast<std::uint64_t>(steps[0] * line.run));
  if (problem.probe(changed, repetition) != problem.condition.target) return false;
  input = std::move(changed);
  return true;
}

std::optional<SolvedRange> follow_fields(const Problem& problem, const ModularLine& line,
                                         Bytes input, Field field) {
  const std::size_t start = field.offset;
  std::size_t end = 0;
  for (std::uint32_t repetition = 1; repetition < max_pieces; ++repetition) {
    field.offset = field.end();
    const auto seen = problem.probe(input, repetition);
    if (!seen) break;
    if (*seen == problem.condition.target) continue;
    if (!solve_round(problem, line, input, field, repetition, *seen)) break;
    end = field.end();
  }
  if (end == 0) return std::nullopt;
  return SolvedRange{std::move(input), start, end};
}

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

std::optional<SolvedRange> solve_at(const Problem& problem, std::size_t offset) {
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
  return SolvedRange{std::move(input), offset, second.end()};
}

}  // namespace

std::optional<SolvedRange> solve_string(const Problem& problem, const ModularLine& line) {
  if (!line.has_unit_slope()) return std::nullopt;
  SolvedRange range{Bytes(problem.seed.begin(), problem.seed.end()), problem.cursor.offset,
                    problem.cursor.offset};
  auto& [input, start, end] = range;
  for (auto byte = wanted_byte(problem.condition, line, line.origin); byte;
       byte = find_byte(problem, line, input, end)) {
    input[end++] = *byte;
    const auto operand = problem.probe(input, 0);
    if (operand == problem.condition.target) break;
    if (end - start == max_pieces || !problem.grow(input, end + 1)) break;
  }
  return end - start > 1 ? std::optional(std::move(range)) : std::nullopt;
}

std::optional<SolvedRange> follow_loop(const Problem& problem, const ModularLine& line,
                                       const Assignment& first) {
  // The line must be in units of the field's lowest byte.
  Field field = first.field;
  ModularLine unit = line;
  if (field.position_of(0) != problem.cursor.offset) unit.rise /= Wide{1} << 8 * (field.size - 1);
  if (field.size == 1) field.order = std::endian::little;

  if (auto found = follow_fields(problem, unit, first.input, field)) return found;
  // The first round may have needed only the low bytes of its field.
  if (field.size == problem.condition.width || field.order == std::endian::big) return std::nullopt;
  field.size = problem.condition.width;
  return follow_fields(problem, unit, first.input, field);
}

std::optional<SolvedRange> solve_word_pair(const Problem& problem) {
  const Condition& condition = problem.condition;
  if (condition.relation != Relation::equality || condition.target != 0) return std::nullopt;
  const std::optional<std::size_t> lane = lane_of(condition);
  if (!lane || *lane > problem.cursor.offset) return std::nullopt;
  const std::size_t word = problem.cursor.offset - *lane;
  if (auto found = solve_at(problem, word)) return found;
  return word >= condition.width ? solve_at(problem, word - condition.width) : std::nullopt;
}

}  // namespace braid::grey
