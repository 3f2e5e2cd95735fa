#include <braid/stages/detail/grey/improved/any_field.hpp>

#include <bit>
#include <unordered_set>

namespace braid::grey {
namespace {

class FieldSearch {
 public:
  FieldSearch(const Problem& problem, const ModularLine& line)
      : problem_(problem), line_(line), origin_(problem.seed.begin(), problem.seed.end()) {
    origin_[problem.cursor.offset] = line.origin.value;
  }

  std::optional<Assignment> attempt(Direction direction, std::size_t size, bool most_significant) {
    const auto field = field_from(problem_.cursor.offset, direction, size, most_significant);
    // The line's slope is per unit of the cursor's byte. This converts it to units of the field.
    const Wide weight = most_significant ? Wide{1} << 8 * (size - 1) : 1;
    if (!field || line_.rise % weight != 0) return std::nullopt;
    ModularLine line = line_;
    line.rise /= weight;

    const Condition& condition = problem_.condition;
    const bool signed_order = condition.relation == Relation::signed_order;
    for (const Wide steps : condition.relation == Relation::equality
                                ? solve_equality(line, condition.target)
                                : solve_inequality(line, condition.target, signed_order)) {
      // Signed types come only in the machine's own sizes.
      for (const bool is_signed : {signed_order, !signed_order}) {
        if (is_signed && !std::has_single_bit(size)) continue;
        Bytes input = origin_;
        if (problem_.grow(input, field->end()) &&
            add_to_field(input, *field, steps * line.run, is_signed) && is_untried(input) &&
            problem_.probe(input, 0) == line.operand_after(steps)) {
          return Assignment{std::move(input), *field, is_signed};
        }
      }
    }
    return std::nullopt;
  }

 private:
  // A small number gives the same input in fields of several sizes, and one probe is enough.
  bool is_untried(ByteView input) {
    while (input.size() > origin_.size() && input.back() == 0)
      input = input.first(input.size() - 1);
    return tried_.insert(content_hash(input)).second;
  }

  const Problem& problem_;
  const ModularLine& line_;
  Bytes origin_;
  std::unordered_set<std::uint64_t> tried_;
};

}  // namespace

std::optional<Assignment> solve_on_line(const Problem& problem, const ModularLine& line) {
  FieldSearch search(problem, line);
  const Direction ahead = problem.cursor.direction;
  for (std::size_t size = 1; size <= problem.condition.width; ++size) {
    for (const Direction direction : {ahead, opposite(ahead)}) {
      for (const bool most_significant : {true, false}) {
        if (auto found = search.attempt(direction, size, most_significant)) return found;
      }
    }
  }
  return std::nullopt;
}

}  // namespace braid::grey
