#include <braid/solvers/fuzzy/local_search.hpp>

#include <algorithm>

namespace braid::solvers::detail {
namespace {

// A step changes only a few bytes, so a walk over more than this many would not reach a solution.
constexpr std::size_t max_bytes = 128;

// Most goals that get this far are unsatisfiable, and a walk that succeeds does so early.
constexpr unsigned max_steps = 128;

// A violation costs this much, and as much again if its sides are as far apart as they can be.
constexpr std::uint64_t violation = 1 << 16;

// A mutation, and a penalty, each take about as long as this many evaluations in a batch.
constexpr std::uint64_t mutation_cost = 192;
constexpr std::uint64_t penalty_cost = 24;

// About 256 * log2(x + 1).
std::uint64_t magnitude(Value x) {
  const unsigned length = bit_length(x);
  const Value leading = length > 9 ? x >> (length - 9) : x << (9 - length);
  return 256 * length + static_cast<std::uint8_t>(leading);
}

}  // namespace

std::optional<Assignment> LocalSearch::solve(Expr goal, std::uint64_t deadline) {
  gather(goal);
  if (bytes_.empty() || !compile()) return {};
  for (unsigned i = 0; i < max_steps && !checker_.is_past(deadline) && step(); ++i) {
    if (!violated_.empty()) continue;
    Assignment assignment;
    for (std::uint32_t column = 0; column < bytes_.size(); ++column) {
      const auto value = static_cast<std::uint8_t>(program_.cell(column, 0));
      if (value != path_.seed().byte(bytes_[column])) assignment.push_back({bytes_[column], value});
    }
    return assignment;
  }
  return {};
}

// Collects the goal's bytes and those that constraints link to them, nearest first.
void LocalSearch::gather(Expr goal) {
  scratch_.clear();
  const auto take = [&](std::span<const std::uint32_t> bytes) {
    for (std::size_t i = 0; i < bytes.size() && bytes_.size() < max_bytes; ++i) {
      if (!metadata_.is_uniquely_defined(bytes[i]) && scratch_.insert(bytes[i])) {
        bytes_.push_back(bytes[i]);
      }
    }
  };
  take(path_.bytes_of(goal));
  for (std::size_t done = 0; done < bytes_.size();) {
    const auto conflicts = metadata_.conflicts_with(std::span{bytes_}.subspan(done));
    done = bytes_.size();
    for (const Conflict* conflict : conflicts) {
      if (conflict->bytes != nullptr) take(*conflict->bytes);
    }
  }
  for (const Expr piece : conjuncts(goal)) conditions_.push_back({piece});
  for (const Conflict* conflict : metadata_.conflicts_with(bytes_)) {
    conditions_.push_back({conflict->constraint});
  }
}

bool LocalSearch::compile() {
  checker_.base().assign({});
  program_.start(checker_.base(), bytes_);
  for (Condition& condition : conditions_) {
    const auto slot = program_.compile(condition.expr);
    if (!slot) return false;
    condition.slot = *slot;
    condition.comparison = condition.expr.is(Op::bit_not) ? condition.expr[0] : condition.expr;
    for (unsigned i = 0; is_comparison(condition.comparison.op()) && i < 2; ++i) {
      condition.sides[i] = program_.compile(condition.comparison[i]).value();
    }
  }
  checker_.charge((program_.size() + conditions_.size()) * compilation_cost);
  return true;
}

// Takes one step. Lane 0 keeps the current point. Returns false if a violation has no free byte.
bool LocalSearch::step() {
  if (!std::ranges::all_of(violated_, [&](auto* c) { return !groups_of(*c).empty(); })) {
    return false;
  }
  for (unsigned lane = 1; lane < batch_size && !violated_.empty(); ++lane) mutate(lane);
  program_.run(0, program_.size(), batch_size);
  checker_.charge((program_.size() + conditions_.size() + bytes_.size() + mutation_cost) *
                  batch_size);

  std::array<std::uint64_t, batch_size> scores{};
  for (const Condition& condition : conditions_) {
    for (LaneMask rest = ~program_.true_lanes(condition.slot, batch_size); rest != 0;
         rest &= rest - 1) {
      const unsigned lane = trailing_zeros(rest);
      scores[lane] += condition.weight * penalty(condition, lane);
      checker_.charge(penalty_cost);
    }
  }
  // Ties go to the last lane, not to the current point, so that the walk drifts across a plateau.
  const auto best = std::ranges::min_element(scores.rbegin(), scores.rend());
  move_to(static_cast<unsigned>(scores.rend() - best - 1));
  if (*best == scores[0]) {
    for (Condition* condition : violated_) ++condition->weight;
  }
  return true;
}

void LocalSearch::move_to(unsigned lane) {
  violated_.clear();
  for (Condition& condition : conditions_) {
    if (program_.value(condition.slot, lane) != 0) continue;
    violated_.push_back(&condition);
    if (!is_comparison(condition.comparison.op())) continue;
    condition.gap =
        program_.value(condition.sides[0], lane) - program_.value(condition.sides[1], lane);
  }
  for (std::uint32_t column = 0; column < bytes_.size(); ++column) {
    const std::uint64_t value = program_.cell(column, lane);
    for (unsigned other = 0; other < batch_size; ++other) program_.cell(column, other) = value;
  }
}

std::uint64_t LocalSearch::penalty(const Condition& condition, unsigned lane) const {
  const Expr e = condition.comparison;
  if (!is_comparison(e.op())) return violation;
  const unsigned width = e[0].width();
  const Value distance = circular_distance(program_.value(condition.sides[0], lane),
                                           program_.value(condition.sides[1], lane), width);
  return violation + violation * magnitude(distance) / (256 * (width + 1));
}

// Returns the condition's input groups that have a byte which the search can change.
const std::vector<InputGroup>& LocalSearch::groups_of(Condition& condition) {
  if (!condition.groups.empty()) return condition.groups;
  condition.groups = analyse(condition.expr, scratch_).groups;
  checker_.charge(scratch_.keys().size() * compilation_cost);
  std::erase_if(condition.groups, [&](const InputGroup& group) {
    return std::ranges::none_of(group.members,
                                [&](auto member) { return program_.column_of(member.byte); });
  });
  return condition.groups;
}

// Changes one to three groups of a violated condition.
void LocalSearch::mutate(unsigned lane) {
  const Condition& condition = *violated_[random(violated_.size())];
  Value amount = 0;
  for (std::uint64_t count = 1 + random(3); count > 0; --count) {
    const InputGroup& group = condition.groups[random(condition.groups.size())];
    const auto bit = static_cast<unsigned>(random(group.width()));
    // clang-format off
    switch (random(amount == 0 ? 5 : 7)) {
      case 0:  amount = condition.gap; break;
      case 1:  amount = condition.gap + random(3) - 1; break;
      case 2:  amount = Value{1} << bit; break;
      case 3:  amount = Value{random(8)} << bit; break;
      case 4:  amount = random_() & ones(bit + 1); break;
      default: break;  // Reusing the amount keeps a sum or difference of two groups.
    }
    // clang-format on
    add_to(group, random(2) == 0 ? amount : -amount, lane);
  }
}

// Bytes keep to their allowed values, because constraints on one byte are not among the conditions.
void LocalSearch::add_to(const InputGroup& group, Value amount, unsigned lane) {
  Value value = amount;
  for (const auto [byte, shift] : group.members) {
    const std::uint32_t* column = program_.column_of(byte);
    value += Value{column != nullptr ? program_.cell(*column, lane) : path_.seed().byte(byte)}
             << shift;
  }
  for (const auto [byte, shift] : group.members) {
    const std::uint32_t* column = program_.column_of(byte);
    if (column == nullptr) continue;
    program_.cell(*column, lane) =
        metadata_.ranges().values_of(byte).nearest(static_cast<std::uint8_t>(value >> shift));
  }
}

}  // namespace braid::solvers::detail
