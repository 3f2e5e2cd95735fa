#include <braid/stages/detail/grey/search.hpp>

#include <utility>

#include <braid/stages/detail/grey/linear.hpp>
#include <braid/stages/detail/grey/monotonic.hpp>

namespace braid::grey {
namespace {

// The field is `bound` or lies `onwards` of it. Only the most significant byte is constrained, and
// an upper limit on it is raised by one.
PathConstraint from_bound(Field field, bool is_signed, std::uint64_t bound, int onwards) {
  if (onwards > 0) return PathConstraint::at_least(field, bound, is_signed);
  const std::uint64_t unit = std::uint64_t{1} << 8 * (field.size - 1);
  const std::uint64_t top = bound / unit;
  const bool is_last = top == 0xff || (is_signed && top == 0x7f);
  return PathConstraint::at_most(field, is_last ? bound : bound + unit, is_signed);
}

}  // namespace

SearchResult generate_seed(const Problem& problem, Penetration found, Method method) {
  auto& [input, field, is_signed] = found.assignment;
  SearchResult result{method};
  PathConstraint constraint;
  if (found.onwards == 0) {
    // The seed's side is all other values, which no interval holds.
    constraint = PathConstraint::equal(input, field.offset, field.end());
  } else {
    const std::uint64_t first = field.read(input);
    const std::uint64_t last = (found.onwards > 0 ? first - 1 : first + 1) & mask_of(field.size);
    constraint = from_bound(field, is_signed, first, found.onwards);
    if (problem.condition.on_path) {
      result.seed_constraint = from_bound(field, is_signed, last, -found.onwards);
    }
  }
  result.solutions.push_back({std::move(input), problem.cursor.offset, std::move(constraint)});
  return result;
}

SearchResult search(const Problem& problem) {
  // Spawn has then run inputs that take the other way.
  if (problem.seed_meets_equality()) {
    const std::size_t offset = problem.cursor.offset;
    return {.seed_constraint = PathConstraint::equal(problem.seed, offset, offset + 1)};
  }
  if (auto found = solve_linear(problem)) {
    return generate_seed(problem, std::move(*found), Method::linear);
  }
  if (auto found = solve_monotonic(problem)) {
    return generate_seed(problem, std::move(*found), Method::monotonic);
  }
  return {};
}

}  // namespace braid::grey
