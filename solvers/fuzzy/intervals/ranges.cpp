#include <braid/solvers/fuzzy/intervals/ranges.hpp>

#include <boost/container/small_vector.hpp>

#include <braid/solvers/expr/traverse.hpp>

namespace braid::solvers {
namespace {

// A shared term can be narrowed once for each route to it, so the steps need a bound. The count
// restarts at each one-bit term, which can be narrowed only once.
constexpr unsigned max_narrowing_steps = 1024;

}  // namespace

void Ranges::assume(Expr input, const ByteSet& values) { narrow_byte(input, values, true); }

void Ranges::forget() {
  current_.terms.clear();
  current_.bytes.clear();
}

void Ranges::clear() {
  forget();
  proven_.terms.clear();
  proven_.bytes.clear();
}

WrappedInterval Ranges::of(Expr e) {
  if (e.is_constant()) return WrappedInterval::of(e.value(), e.width());
  bottom_up(
      e, [&](Expr x) { return x.is_constant() || current_.terms.contains(x.id()); },
      [&](Expr x) { current_.terms.insert(x.id(), compute(x)); });
  return current_.terms.at(e.id());
}

detail::OperandRanges Ranges::operands_of(Expr e) {
  detail::OperandRanges operands;
  for (unsigned i = 0; i < e.arity(); ++i) operands[i] = of(e[i]);
  return operands;
}

WrappedInterval Ranges::compute(Expr e) {
  ++terms_walked_;
  const WrappedInterval* proven = proven_.terms.find(e.id());
  const WrappedInterval known =
      proven != nullptr
          ? *proven
          : WrappedInterval{0, ones(e.significant_bits()) & ~ones(e.low_zeros()), e.width()};
  if (e.is(Op::input) || known.is_single()) return known;
  // The two ranges are disjoint only if a supposed goal is impossible, and then any range is sound.
  return detail::forward(e.operation(), operands_of(e)).intersect(known).value_or(known);
}

void Ranges::record(Expr e, const WrappedInterval& range, bool proven) {
  current_.terms[e.id()] = range;
  if (proven) proven_.terms[e.id()] = range;
}

bool Ranges::narrow_byte(Expr input, ByteSet values, bool proven) {
  const ByteSet before = values_of(input.byte());
  values &= before;
  if (values.empty()) return false;
  if (values == before) return true;
  (proven ? proven_ : current_).bytes[input.byte()] = values;
  record(input, values.hull(), proven);
  return true;
}

bool Ranges::narrow(Expr root, const WrappedInterval& bound, bool proven) {
  boost::container::small_vector<std::pair<Expr, WrappedInterval>, 8> work{{root, bound}};
  for (unsigned step = 0; step < max_narrowing_steps && !work.empty(); ++step) {
    const auto [e, wanted] = work.back();
    work.pop_back();
    if (e.is(Op::input)) {
      if (!narrow_byte(e, ByteSet{wanted}, proven)) return false;
      continue;
    }
    const WrappedInterval before = of(e);
    const auto after = before.intersect(wanted);
    if (!after) return false;
    if (after->span() >= before.span()) continue;
    record(e, *after, proven);
    if (e.width() == 1) step = 0;

    const detail::OperandRanges operands = operands_of(e);
    for (unsigned i = 0; i < e.arity(); ++i) {
      const auto allowed = detail::backward(e.operation(), operands, i, *after);
      if (!allowed) return false;
      if (*allowed != operands[i]) work.emplace_back(e[i], *allowed);
    }
  }
  return true;
}

}  // namespace braid::solvers
