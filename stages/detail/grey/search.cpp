#include <braid/stages/detail/grey/search.hpp>

#include <algorithm>

#include <braid/stages/detail/grey/fields.hpp>
#include <braid/stages/detail/grey/linear.hpp>
#include <braid/stages/detail/grey/monotonic.hpp>
#include <braid/stages/detail/grey/strings.hpp>

namespace braid::grey {
namespace {

Solution exactly(SolvedRange range) {
  PathConstraint constraint = PathConstraint::equal(range.input, range.offset, range.end);
  return {std::move(range.input), range.offset, std::move(constraint)};
}

// The constraint for a value of the field that is `side` above its value at the bound.
PathConstraint beside(const Assignment& bound, Wide side) {
  const auto& [input, field, is_signed] = bound;
  if (side == 0) return {};
  return side < 0 ? PathConstraint::at_most(field, field.read(input), is_signed)
                  : PathConstraint::at_least(field, field.read(input), is_signed);
}

// Returns how far the seed is above the bound. At the bound, its neighbouring samples decide.
Wide side_of_seed(const Problem& problem, const Assignment& bound) {
  const auto& [input, field, is_signed] = bound;
  if (!problem.condition.on_path || field.end() > problem.seed.size()) return 0;
  const Wide side = number_of(field.read(problem.seed), field.size, is_signed) -
                    number_of(field.read(input), field.size, is_signed);
  if (side != 0) return side;
  const std::vector<Sample>& samples = problem.condition.samples;
  const auto own = std::ranges::find(samples, problem.seed[problem.cursor.offset], &Sample::value);
  if (own + 1 == samples.end()) return own[-1].holds == own->holds ? -1 : 1;
  return own[1].holds == own->holds ? 1 : -1;
}

SearchResult around(const Problem& problem, const Assignment& bound, Method method, Wide step) {
  const auto& [input, field, is_signed] = bound;
  if (problem.condition.relation == Relation::equality) {
    return {method, {exactly({input, field.offset, field.end()})}};
  }
  SearchResult result{method};
  for (const Wide side : {Wide{0}, step, -step}) {
    // The sum may wrap, because the real field may be wider than this one, or differ in signedness.
    Bytes neighbour = input;
    field.write(neighbour, field.read(input) + static_cast<std::uint64_t>(side));
    result.solutions.push_back({std::move(neighbour), field.offset, beside(bound, side)});
  }
  result.seed_constraint = beside(bound, side_of_seed(problem, bound));
  return result;
}

bool seed_meets_equality(const Problem& problem) {
  const Condition& condition = problem.condition;
  return condition.relation == Relation::equality &&
         std::ranges::any_of(condition.samples, [&](Sample sample) {
           return sample.value == problem.seed[problem.cursor.offset] &&
                  sample.operand == condition.target;
         });
}

std::optional<SearchResult> search_line(const Problem& problem, const Line& line) {
  const bool equality = problem.condition.relation == Relation::equality;
  if (const auto found = solve_on_line(problem, line)) {
    SearchResult result = around(problem, *found, Method::linear, line.run);
    if (auto all = equality ? follow_loop(problem, line, *found) : std::nullopt) {
      result.solutions.push_back(exactly(std::move(*all)));
    }
    return result;
  }
  auto text = equality ? solve_string(problem, line) : std::nullopt;
  if (!text) return std::nullopt;
  return SearchResult{Method::string, {exactly(std::move(*text))}};
}

}  // namespace

SearchResult search(const Problem& problem) {
  // If the seed meets the equality, Spawn has already run inputs that do not.
  if (seed_meets_equality(problem)) return {};

  if (const auto line = fit_line(problem.condition, problem.seed[problem.cursor.offset])) {
    if (auto result = search_line(problem, *line)) return std::move(*result);
  }
  if (const auto found = solve_monotonic(problem)) {
    return around(problem, *found, Method::monotonic, 1);
  }
  if (auto pair = solve_word_pair(problem)) return {Method::string, {exactly(std::move(*pair))}};
  return {};
}

}  // namespace braid::grey
