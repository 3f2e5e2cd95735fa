#include "solvers/random_terms.hpp"

#include <array>

namespace braid::test {
namespace {

using solvers::ones;
using solvers::Value;

constexpr std::array arithmetic{
    Z3_mk_bvadd,  Z3_mk_bvsub,  Z3_mk_bvand,  Z3_mk_bvor,   Z3_mk_bvxor,  Z3_mk_bvshl,
    Z3_mk_bvlshr, Z3_mk_bvashr, Z3_mk_bvmul,  Z3_mk_bvudiv, Z3_mk_bvsdiv, Z3_mk_bvurem,
    Z3_mk_bvsrem, Z3_mk_bvsmod, Z3_mk_bvnand, Z3_mk_bvnor,  Z3_mk_bvxnor};
constexpr std::array comparisons{Z3_mk_eq,    Z3_mk_bvult, Z3_mk_bvule, Z3_mk_bvugt, Z3_mk_bvuge,
                                 Z3_mk_bvslt, Z3_mk_bvsle, Z3_mk_bvsgt, Z3_mk_bvsge};
constexpr unsigned other_operators = 12;
constexpr unsigned common_operators = 9;  // The first of `arithmetic`.
constexpr std::size_t max_recent = 12;

z3::expr resized(const z3::expr& e, unsigned width) {
  const unsigned own = e.get_sort().bv_size();
  return own >= width ? e.extract(width - 1, 0) : zext(e, width - own);
}

}  // namespace

Value random_value(std::mt19937_64& random, unsigned width) {
  const auto bit = [&] { return static_cast<unsigned>(random() % width); };
  const Value high = random();
  const Value any = high << 64 | random();
  const Value run = ones(bit() + 1);
  const std::array<Value, 8> choices{any % 3,       -(any % 4),   any % (width + 2), run,
                                     run + any % 3, run << bit(), any & run,         any};
  return choices[random() % choices.size()] & ones(width);
}

unsigned RandomTerms::operator_count() {
  return arithmetic.size() + comparisons.size() + other_operators;
}

z3::expr RandomTerms::compare(unsigned which, const z3::expr& a, const z3::expr& b) {
  return to_expr(context_, comparisons.at(which)(context_, a, b));
}

z3::expr RandomTerms::apply(unsigned which, const z3::expr& a, const z3::expr& b) {
  if (which < arithmetic.size()) return to_expr(context_, arithmetic[which](context_, a, b));
  which -= static_cast<unsigned>(arithmetic.size());
  if (which < comparisons.size()) return ite(compare(which, a, b), a, ~a);
  const unsigned width = a.get_sort().bv_size();
  const unsigned cut = below(width);
  const z3::expr count = resized(b.extract(cut % 8, 0), width);
  const auto made = [&](Z3_ast ast) { return to_expr(context_, ast); };
  // clang-format off
  switch (which - comparisons.size()) {
    case 0:  return -a;
    case 1:  return ~a;
    case 2:  return made(Z3_mk_rotate_left(context_, below(2 * width), a));
    case 3:  return made(Z3_mk_rotate_right(context_, below(2 * width), a));
    case 4:  return made(Z3_mk_ext_rotate_left(context_, a, count));
    case 5:  return made(Z3_mk_ext_rotate_right(context_, a, count));
    case 6:  return sext(a.extract(width - 1, cut), cut);
    case 7:  return zext(a.extract(cut, 0), width - 1 - cut);
    case 8:  return cut == 0 ? b : concat(a.extract(width - 1, cut), b.extract(cut - 1, 0));
    case 9:  return made(Z3_mk_repeat(context_, width, made(Z3_mk_bvredor(context_, a))));
    case 10: return resized(made(Z3_mk_bvredand(context_, a)), width);
    default: return ite(implies(a != b, ult(a, b)) ^ (a < b), a, b);
  }
  // clang-format on
}

z3::expr RandomTerms::byte(unsigned index) {
  return context_.constant(context_.int_symbol(static_cast<int>(index % bytes_)),
                           context_.bv_sort(8));
}

z3::expr RandomTerms::field(unsigned first, unsigned width) {
  z3::expr_vector parts{context_};
  for (unsigned i = (width + 7) / 8; i > 0; --i) parts.push_back(byte(first + i - 1));
  return concat(parts).extract(width - 1, 0);
}

z3::expr RandomTerms::constant(Value value, unsigned width) {
  return concat(context_.bv_val(static_cast<std::uint64_t>(value >> 64), 64),
                context_.bv_val(static_cast<std::uint64_t>(value), 64))
      .extract(width - 1, 0)
      .simplify();
}

z3::expr RandomTerms::layout(unsigned width, unsigned depth) {
  const unsigned part = 1 + below(width);
  const unsigned kind = part == width ? 0 : below(4);
  if (kind == 0) {
    const unsigned whole = width + below(std::min(solvers::max_width - width, 2 * width + 8) + 1);
    const unsigned low = below(2) == 0 ? 0 : below(whole - width + 1);
    return term(whole, depth).extract(low + width - 1, low);
  }
  const z3::expr low = term(part, depth);
  if (kind == 1) return concat(term(width - part, depth), low);
  return kind == 2 ? zext(low, width - part) : sext(low, width - part);
}

z3::expr RandomTerms::term(unsigned width, unsigned depth) {
  if (below(4) == 0) return constant(value(width), width);
  if (!recent_.empty() && below(4) == 0) {
    return resized(recent_[below(static_cast<unsigned>(recent_.size()))], width);
  }
  const z3::expr made = [&] {
    if (depth == 0) return field(below(bytes_), width);
    const unsigned kind = below(8);
    if (kind < 3) return layout(width, depth - 1);
    const z3::expr a = term(width, depth - 1);
    const z3::expr b = term(width, depth - 1);
    if (kind == 3) return ite(condition(depth - 1, width), a, b);
    return apply(below(kind == 4 ? operator_count() : common_operators), a, b);
  }();
  if (recent_.size() == max_recent) recent_.clear();
  recent_.push_back(made);
  return made;
}

z3::expr RandomTerms::condition(unsigned depth, unsigned max_width) {
  if (depth > 0 && below(4) == 0) {
    const z3::expr a = condition(depth - 1, max_width);
    const z3::expr b = condition(depth - 1, max_width);
    return below(2) == 0 ? a && b : a || !b;
  }
  const unsigned width = 1 + below(max_width);
  const z3::expr a = term(width, depth);
  const z3::expr b = term(width, depth / 2);
  return compare(below(3) == 0 ? 0 : below(comparisons.size()), a, b);
}

std::vector<std::uint8_t> RandomTerms::input() {
  std::vector<std::uint8_t> bytes;
  while (bytes.size() < bytes_) {
    const Value word = value(64);
    for (unsigned low = 0; low < 64; low += 8)
      bytes.push_back(static_cast<std::uint8_t>(word >> low));
  }
  bytes.resize(bytes_);
  return bytes;
}

Value RandomTerms::evaluate(const z3::expr& e, std::span<const std::uint8_t> input) {
  z3::model model{context_};
  for (unsigned i = 0; i < bytes_; ++i) {
    z3::func_decl declaration = byte(i).decl();
    z3::expr numeral = context_.bv_val(input[i], 8);
    model.add_const_interp(declaration, numeral);
  }
  const z3::expr result = model.eval(e, true);
  if (result.is_bool()) return result.is_true() ? 1 : 0;
  Value total = 0;
  for (const char digit : result.get_decimal_string(0)) total = 10 * total + (digit & 0xf);
  return total;
}

}  // namespace braid::test
