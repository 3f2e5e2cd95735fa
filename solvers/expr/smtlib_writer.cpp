#include <braid/solvers/expr/smtlib_writer.hpp>

#include <ostream>
#include <string>

#include <braid/solvers/expr/path.hpp>
#include <braid/solvers/expr/traverse.hpp>

namespace braid::solvers {
namespace {

std::string literal(Value value, unsigned width) {
  const unsigned digit_bits = width % 4 == 0 ? 4 : 1;
  std::string text = digit_bits == 4 ? "#x" : "#b";
  for (unsigned end = width; end > 0; end -= digit_bits) {
    text += "0123456789abcdef"[value >> (end - digit_bits) & ones(digit_bits)];
  }
  return text;
}

// SMT-LIB keeps Booleans apart from bit-vectors. Comparisons are defined as Booleans and all else
// as bit-vectors, and each use converts if it must.
std::string name(Expr e) {
  if (e.is_constant()) return literal(e.value(), e.width());
  return e.is(Op::input) ? "k!" + std::to_string(e.byte()) : 't' + std::to_string(e.id());
}

std::string as_bits(Expr e) {
  return is_comparison(e.op()) ? "(ite " + name(e) + " #b1 #b0)" : name(e);
}

std::string as_boolean(Expr e) {
  if (e.is(Op::bit_not) && is_comparison(e[0].op())) return "(not " + name(e[0]) + ")";
  return is_comparison(e.op()) ? name(e) : "(= " + name(e) + " #b1)";
}

void write_operator(std::ostream& out, Expr e) {
  if (e.is(Op::extract)) {
    out << "(_ extract " << e.low_bit() + e.width() - 1 << ' ' << e.low_bit() << ')';
  } else if (e.is(Op::zero_extend) || e.is(Op::sign_extend)) {
    out << "(_ " << smtlib_name(e.op()) << ' ' << e.width() - e[0].width() << ')';
  } else {
    out << smtlib_name(e.op());
  }
}

void write_definition(std::ostream& out, Expr e) {
  if (e.is(Op::input)) {
    out << "(declare-const " << name(e) << " (_ BitVec 8))\n";
    return;
  }
  const std::string bits = "(_ BitVec " + std::to_string(e.width()) + ")";
  out << "(define-fun " << name(e) << " () " << (is_comparison(e.op()) ? "Bool" : bits) << " (";
  write_operator(out, e);
  for (unsigned i = 0; i < e.arity(); ++i) {
    out << ' ' << (e.is(Op::ite) && i == 0 ? as_boolean(e[i]) : as_bits(e[i]));
  }
  out << "))\n";
}

}  // namespace

const char* smtlib_name(Op op) {
  static constexpr std::array names{
      "",      "",       "bvnot",  "extract", "zero_extend", "sign_extend", "bvadd",  "bvsub",
      "bvmul", "bvudiv", "bvsdiv", "bvurem",  "bvsrem",      "bvand",       "bvor",   "bvxor",
      "bvshl", "bvlshr", "bvashr", "=",       "bvult",       "bvslt",       "concat", "ite"};
  static_assert(names.size() == static_cast<std::size_t>(Op::ite) + 1);
  return names.at(static_cast<std::size_t>(op));
}

void SmtLibWriter::define(Expr root) {
  require_condition(root);
  bottom_up(
      root, [&](Expr e) { return e.is_constant() || defined_.contains(e.id()); },
      [&](Expr e) {
        defined_.insert(e.id());
        write_definition(out_, e);
      });
}

void SmtLibWriter::write(Expr branch, std::span<const Expr> path) {
  define(branch);
  for (const Expr constraint : path) define(constraint);
  out_ << (path.empty() ? "(assert " : "(assert (and ") << as_boolean(branch);
  for (const Expr constraint : path) out_ << ' ' << as_boolean(constraint);
  out_ << (path.empty() ? ")\n" : "))\n");
}

}  // namespace braid::solvers
