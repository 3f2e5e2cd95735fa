#include <braid/stages/detail/grey/improved/improved_search.hpp>

#include <algorithm>

#include <braid/stages/detail/grey/improved/any_field.hpp>
#include <braid/stages/detail/grey/improved/bisection.hpp>
#include <braid/stages/detail/grey/improved/modular_line.hpp>
#include <braid/stages/detail/grey/improved/strings.hpp>
#include <braid/stages/detail/grey/linear.hpp>
#include <braid/stages/detail/grey/monotonic.hpp>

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

std::optional<SearchResult> search_line(const Problem& problem, Solvers solvers) {
  const auto line = fit_line(problem.condition, problem.seed[problem.cursor.offset]);
  std::optional<Assignment> found;
  SearchResult result;
  if (solvers.lines) {
    if (line) found = solve_on_line(problem, *line);
    if (found) result = around(problem, *found, Method::linear, line->run);
  } else if (const auto exact = solve_linear(problem)) {
    found = exact->assignment;
    result = generate_seed(problem, *exact, Method::linear);
  }

  if (solvers.strings && line && problem.condition.relation == Relation::equality) {
    if (auto range = found ? follow_loop(problem, *line, *found) : solve_string(problem, *line)) {
      if (!found) result.method = Method::string;
      result.solutions.push_back(exactly(std::move(*range)));
    }
  }
  return result.solutions.empty() ? std::nullopt : std::optional(std::move(result));
}

std::optional<SearchResult> search_curve(const Problem& problem, Solvers solvers) {
  if (solvers.bisection) {
    if (auto found = solve_by_bisection(problem)) {
      return around(problem, *found, Method::monotonic, 1);
    }
    // Bisection gives up on strcmp's differences, which the paper's search takes by their signs.
    if (solvers.strings) return std::nullopt;
  }
  if (auto found = solve_monotonic(problem)) {
    return generate_seed(problem, std::move(*found), Method::monotonic);
  }
  return std::nullopt;
}

}  // namespace

SearchResult improved_search(const Problem& problem, Solvers solvers) {
  // Spawn has then run inputs that take the other way.
  if (problem.seed_meets_equality()) return {};

  if (auto result = search_line(problem, solvers)) return std::move(*result);
  if (auto result = search_curve(problem, solvers)) return std::move(*result);
  auto pair = solvers.word_pairs ? solve_word_pair(problem) : std::nullopt;
  if (!pair) return {};
  return {Method::string, {exactly(std::move(*pair))}};
}

}  // namespace braid::grey
