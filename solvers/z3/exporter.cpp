#include <braid/solvers/z3/exporter.hpp>

#include <algorithm>
#include <string>

#include <braid/solvers/expr/traverse.hpp>

namespace braid::solvers::detail {
namespace {

z3::expr numeral(z3::context& context, Value value, unsigned width) {
  const auto low = static_cast<std::uint64_t>(value);
  if (width <= 64) return context.bv_val(low, width);
  return concat(context.bv_val(static_cast<std::uint64_t>(value >> 64), width - 64),
                context.bv_val(low, 64));
}

auto* binary_maker(Op op) {
  static constexpr std::array makers{
      Z3_mk_bvadd,  Z3_mk_bvsub, Z3_mk_bvmul, Z3_mk_bvudiv, Z3_mk_bvsdiv, Z3_mk_bvurem,
      Z3_mk_bvsrem, Z3_mk_bvand, Z3_mk_bvor,  Z3_mk_bvxor,  Z3_mk_bvshl,  Z3_mk_bvlshr,
      Z3_mk_bvashr, Z3_mk_eq,    Z3_mk_bvult, Z3_mk_bvslt,  Z3_mk_concat};
  constexpr auto first = static_cast<std::size_t>(Op::add);
  static_assert(first + makers.size() == static_cast<std::size_t>(Op::ite));
  return makers.at(static_cast<std::size_t>(op) - first);
}

}  // namespace

z3::expr Z3Exporter::input(std::uint32_t byte) {
  return context_.bv_const(("k!" + std::to_string(byte)).c_str(), 8);
}

z3::expr Z3Exporter::bits(Expr e) {
  const z3::expr& term = exported_.at(e.id()).term;
  return term.is_bool() ? ite(term, context_.bv_val(1, 1), context_.bv_val(0, 1)) : term;
}

z3::expr Z3Exporter::boolean(Expr e) {
  const z3::expr& term = exported_.at(e.id()).term;
  return term.is_bool() ? term : term == context_.bv_val(1, 1);
}

z3::expr Z3Exporter::translate(Expr e) {
  if (e.width() == 1) {
    if (e.is(Op::bit_not)) return !boolean(e[0]);
    if (e.is(Op::bit_and)) return boolean(e[0]) && boolean(e[1]);
    if (e.is(Op::bit_or)) return boolean(e[0]) || boolean(e[1]);
  }
  // clang-format off
  switch (e.op()) {
    case Op::constant:    return numeral(context_, e.value(), e.width());
    case Op::input:       return input(e.byte());
    case Op::bit_not:     return ~bits(e[0]);
    case Op::extract:     return bits(e[0]).extract(e.low_bit() + e.width() - 1, e.low_bit());
    case Op::zero_extend: return zext(bits(e[0]), e.width() - e[0].width());
    case Op::sign_extend: return sext(bits(e[0]), e.width() - e[0].width());
    case Op::ite:         return ite(boolean(e[0]), bits(e[1]), bits(e[2]));
    default:              return to_expr(context_,
                                         binary_maker(e.op())(context_, bits(e[0]), bits(e[1])));
  }
  // clang-format on
}

std::optional<z3::expr> Z3Exporter::condition(Expr e) {
  bottom_up(
      e, [&](Expr x) { return exported_.contains(x.id()); },
      [&](Expr x) {
        unsigned depth = 0;
        for (unsigned i = 0; i < x.arity(); ++i) {
          depth = std::max(depth, exported_.at(x[i].id()).depth + 1);
        }
        exported_.emplace(x.id(),
                          Exported{depth <= max_depth ? translate(x) : z3::expr{context_}, depth});
      });
  if (exported_.at(e.id()).depth > max_depth) return {};
  return boolean(e);
}

}  // namespace braid::solvers::detail
