#include <braid/solvers/fuzzy/analysis.hpp>

#include <algorithm>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/expr/traverse.hpp>
#include <braid/solvers/fuzzy/intervals/transfer.hpp>

namespace braid::solvers {
namespace {

// A goal with more constants than this is a table or a hash, and trying them all will not help.
constexpr std::size_t max_constants = 64;

// The x for which `e`, which is `x op constant`, comes closest to `result`.
std::optional<Value> undo(Expr e, Value result) {
  if (e.arity() != 2 || !e[1].is_constant()) return {};
  const Value constant = e[1].value();
  // clang-format off
  switch (e.op()) {
    case Op::add:     return result - constant;
    case Op::mul:     return result / std::max<Value>(constant, 1);
    case Op::udiv:
    case Op::sdiv:    return result * constant;
    case Op::bit_xor: return result ^ constant;
    case Op::bit_or:  return result & ~constant;
    case Op::concat:  return result >> e[1].width();
    default:          return {};
  }
  // clang-format on
}

// Carries the constant that `side` is compared with down through its operations.
void derive_constants(Expr side, Value compared, std::vector<Value>& constants) {
  while (constants.size() < max_constants) {
    if (const auto earlier = undo(side, compared)) {
      compared = *earlier & ones(side[0].width());
      constants.push_back(compared);
    } else if (!side.is(Op::zero_extend) && !side.is(Op::sign_extend)) {
      return;
    }
    side = side[0];
  }
}

void find_groups_and_constants(Expr goal, SparseSet& seen, Analysis& analysis) {
  top_down(goal, seen, [&](Expr e) {
    if (e.is(Op::input) || e.is(Op::concat)) {
      auto group = as_input_group(e);
      if (group && group->is_plain()) {
        analysis.groups.push_back(*group);
        return false;
      }
    }
    if (e.is_constant() && analysis.constants.size() < max_constants) {
      analysis.constants.push_back(e.value());
    }
    for (unsigned i = 0; is_comparison(e.op()) && i < 2; ++i) {
      if (e[i].is_constant()) derive_constants(e[1 - i], e[i].value(), analysis.constants);
    }
    return true;
  });
  auto& constants = analysis.constants;
  std::ranges::sort(constants);
  constants.erase(std::unique(constants.begin(), constants.end()), constants.end());
}

void find_comparisons(Expr goal, SparseSet& seen, Analysis& analysis) {
  seen.clear();
  for (std::vector<Comparison> stack{{goal, true}}; !stack.empty();) {
    const auto [e, wanted] = stack.back();
    stack.pop_back();
    if (!seen.insert(e.id())) continue;
    if (e.is(Op::bit_not)) {
      stack.push_back({e[0], !wanted});
    } else if (e.is(Op::bit_and) || e.is(Op::bit_or)) {
      stack.insert(stack.end(), {{e[1], wanted}, {e[0], wanted}});
    } else if (is_comparison(e.op())) {
      analysis.comparisons.push_back({e, wanted});
    }
  }
}

}  // namespace

Expr RangeConstraint::condition() const { return ule(term - allowed.first(), allowed.span()); }

std::optional<RangeConstraint> as_range_constraint(Expr condition) {
  const bool holds = !condition.is(Op::bit_not);
  const Expr e = holds ? condition : condition[0];
  if (!is_comparison(e.op()) || !(e[0].is_constant() || e[1].is_constant())) return {};
  const unsigned side = e[0].is_constant() ? 1 : 0;
  const auto single = [](Expr constant) {
    return WrappedInterval::of(constant.value(), constant.width());
  };
  detail::OperandRanges sides;
  sides[side] = WrappedInterval::full(e[side].width());
  sides[1 - side] = single(e[1 - side]);
  const auto allowed = detail::backward(e.operation(), sides, side, WrappedInterval::of(holds, 1));
  if (!allowed) return {};
  if (!e[side].is_with_constant(Op::add)) return RangeConstraint{e[side], *allowed};
  return RangeConstraint{e[side][0], *allowed - single(e[side][1])};
}

Analysis analyse(Expr goal, SparseSet& scratch) {
  Analysis analysis;
  find_groups_and_constants(goal, scratch, analysis);
  find_comparisons(goal, scratch, analysis);
  for (const Comparison& comparison : analysis.comparisons) {
    for (const unsigned i : {0U, 1U}) {
      if (const auto group = as_input_group(comparison.expr[i])) {
        analysis.input_to_state.push_back({*group, comparison.expr[1 - i]});
      }
    }
  }
  return analysis;
}

}  // namespace braid::solvers
