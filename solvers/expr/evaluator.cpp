#include <braid/solvers/expr/evaluator.hpp>

#include <braid/solvers/expr/traverse.hpp>

namespace braid::solvers {
namespace {

Value compute(Expr e, const auto& input, auto known) {
  if (e.is_constant()) return e.value();
  if (e.is(Op::input)) return input.byte(e.byte());
  std::array<Value, 3> operands{};
  for (unsigned i = 0; i < e.arity(); ++i) operands[i] = known(e[i]);
  return e.operation()(operands[0], operands[1], operands[2]);
}

}  // namespace

// Operands come before their users, so one sweep needs no stack.
void Seed::evaluate_up_to(Expr last) {
  for (auto id = static_cast<ExprId>(values_.size()); id <= last.id(); ++id) {
    values_.push_back(compute(last.pool()[id], *this, [&](Expr e) { return values_[e.id()]; }));
  }
}

void Evaluator::assign(const Assignment& assignment) {
  changed_ = 0;
  bytes_.clear();
  values_.clear();
  for (const auto [byte, value] : assignment) set(byte, value);
}

void Evaluator::set(std::uint32_t byte, std::uint8_t value) {
  bytes_[byte] = value;
  changed_ |= filter_of(byte);
  values_.clear();
}

Value Evaluator::value(Expr e) {
  const auto unchanged = [&](Expr x) { return (x.filter() & changed_) == 0; };
  const auto known = [&](Expr x) { return unchanged(x) ? seed_.value(x) : values_.at(x.id()); };
  bottom_up(
      e, [&](Expr x) { return unchanged(x) || values_.contains(x.id()); },
      [&](Expr x) {
        ++steps_;
        values_.insert(x.id(), compute(x, *this, known));
      });
  return known(e);
}

}  // namespace braid::solvers
