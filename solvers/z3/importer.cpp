#include <braid/solvers/z3/importer.hpp>

#include <charconv>
#include <numeric>
#include <optional>
#include <span>
#include <string>

#include <braid/solvers/expr/build.hpp>

namespace braid::solvers {
namespace {

using Operands = std::span<const Expr>;

// `distinct` compares every pair.
constexpr std::size_t max_distinct_operands = 256;

std::string name_of(Z3_context context, Z3_symbol symbol) {
  if (Z3_get_symbol_kind(context, symbol) == Z3_INT_SYMBOL) {
    return "k!" + std::to_string(Z3_get_symbol_int(context, symbol));
  }
  return Z3_get_symbol_string(context, symbol);
}

unsigned width_of(Z3_context context, Z3_ast ast) {
  Z3_sort sort = Z3_get_sort(context, ast);
  const Z3_sort_kind kind = Z3_get_sort_kind(context, sort);
  if (kind == Z3_BOOL_SORT) return 1;
  if (kind == Z3_BV_SORT && Z3_get_bv_sort_size(context, sort) <= max_width) {
    return Z3_get_bv_sort_size(context, sort);
  }
  throw QueryError(std::string{"the sort "} + Z3_sort_to_string(context, sort) +
                   " is not supported; use Bool and bit-vectors of up to 128 bits");
}

Value numeral(Z3_context context, Z3_ast ast) {
  if (std::uint64_t word = 0; Z3_get_numeral_uint64(context, ast, &word)) return word;
  Value value = 0;
  for (const char digit : std::string_view{Z3_get_numeral_string(context, ast)}) {
    value = 10 * value + static_cast<unsigned>(digit - '0');
  }
  return value;
}

Expr fold(Op op, Operands x) {
  return std::accumulate(x.begin() + 1, x.end(), x.front(),
                         [op](Expr a, Expr b) { return binary(op, a, b); });
}

Expr concat_all(Operands x) {
  return std::accumulate(x.rbegin() + 1, x.rend(), x.back(),
                         [](Expr low, Expr high) { return concat(high, low); });
}

Expr distinct(Operands x) {
  if (x.size() > max_distinct_operands) throw QueryError("`distinct` has over 256 operands");
  Expr all = x[0].pool().boolean(true);
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) all = all & ne(x[i], x[k]);
  }
  return all;
}

// The remainder with the divisor's sign.
Expr smod(Expr a, Expr b) {
  const Expr rest = srem(a, b);
  return ite(ne(rest, 0) & slt(a ^ b, 0), rest + b, rest);
}

Expr rotated(Expr a, unsigned left) { return rotate_left(a, a.literal(left % a.width())); }

std::optional<Expr> apply(Z3_decl_kind kind, Operands x, unsigned width, unsigned parameter) {
  // clang-format off
  switch (kind) {
    case Z3_OP_NOT:     case Z3_OP_BNOT:    return ~x[0];
    case Z3_OP_AND:     case Z3_OP_BAND:    return fold(Op::bit_and, x);
    case Z3_OP_OR:      case Z3_OP_BOR:     return fold(Op::bit_or, x);
    case Z3_OP_XOR:     case Z3_OP_BXOR:    return fold(Op::bit_xor, x);
    case Z3_OP_BUDIV:   case Z3_OP_BUDIV_I: return udiv(x[0], x[1]);
    case Z3_OP_BSDIV:   case Z3_OP_BSDIV_I: return sdiv(x[0], x[1]);
    case Z3_OP_BUREM:   case Z3_OP_BUREM_I: return urem(x[0], x[1]);
    case Z3_OP_BSREM:   case Z3_OP_BSREM_I: return srem(x[0], x[1]);
    case Z3_OP_BSMOD:   case Z3_OP_BSMOD_I: return smod(x[0], x[1]);
    case Z3_OP_EQ:      case Z3_OP_IFF:
    case Z3_OP_BCOMP:            return eq(x[0], x[1]);
    case Z3_OP_DISTINCT:         return distinct(x);
    case Z3_OP_IMPLIES:          return ~x[0] | x[1];
    case Z3_OP_ITE:              return ite(x[0], x[1], x[2]);
    case Z3_OP_BNEG:             return -x[0];
    case Z3_OP_BADD:             return fold(Op::add, x);
    case Z3_OP_BSUB:             return fold(Op::sub, x);
    case Z3_OP_BMUL:             return fold(Op::mul, x);
    case Z3_OP_BNAND:            return ~fold(Op::bit_and, x);
    case Z3_OP_BNOR:             return ~fold(Op::bit_or, x);
    case Z3_OP_BXNOR:            return x.size() % 2 == 0 ? ~fold(Op::bit_xor, x)
                                                          : fold(Op::bit_xor, x);
    case Z3_OP_BREDOR:           return ne(x[0], 0);
    case Z3_OP_BREDAND:          return eq(~x[0], 0);
    case Z3_OP_ULT:              return ult(x[0], x[1]);
    case Z3_OP_ULEQ:             return ule(x[0], x[1]);
    case Z3_OP_UGT:              return ugt(x[0], x[1]);
    case Z3_OP_UGEQ:             return uge(x[0], x[1]);
    case Z3_OP_SLT:              return slt(x[0], x[1]);
    case Z3_OP_SLEQ:             return sle(x[0], x[1]);
    case Z3_OP_SGT:              return sgt(x[0], x[1]);
    case Z3_OP_SGEQ:             return sge(x[0], x[1]);
    case Z3_OP_BSHL:             return shl(x[0], x[1]);
    case Z3_OP_BLSHR:            return lshr(x[0], x[1]);
    case Z3_OP_BASHR:            return ashr(x[0], x[1]);
    case Z3_OP_ROTATE_LEFT:      return rotated(x[0], parameter);
    case Z3_OP_ROTATE_RIGHT:     return rotated(x[0], width - parameter % width);
    case Z3_OP_EXT_ROTATE_LEFT:  return rotate_left(x[0], x[1]);
    case Z3_OP_EXT_ROTATE_RIGHT: return rotate_right(x[0], x[1]);
    case Z3_OP_CONCAT:           return concat_all(x);
    case Z3_OP_REPEAT:           return concat_all(std::vector<Expr>(parameter, x[0]));
    case Z3_OP_EXTRACT:          return extract(x[0], parameter + 1 - width, width);
    case Z3_OP_ZERO_EXT:         return zero_extend(x[0], width);
    case Z3_OP_SIGN_EXT:         return sign_extend(x[0], width);
    default:                     return {};
  }
  // clang-format on
}

}  // namespace

Z3Importer::~Z3Importer() {
  for (const auto& [ast, expr] : imported_) Z3_dec_ref(context_, ast);
  for (const auto& [ast, error] : unsupported_) Z3_dec_ref(context_, ast);
}

void Z3Importer::define(Z3_ast name, Z3_ast term) try {
  define(name, import(term));
} catch (const QueryError& error) {
  if (unsupported_.emplace(name, error).second) Z3_inc_ref(context_, name);
}

void Z3Importer::define(Z3_ast name, Expr meaning) {
  if (imported_.emplace(name, meaning).second) Z3_inc_ref(context_, name);
}

unsigned Z3Importer::width(Z3_ast ast) const { return width_of(context_, ast); }

Z3_app Z3Importer::checked_application(Z3_ast ast) const {
  if (unsupported_.contains(ast)) throw QueryError{unsupported_.at(ast)};
  if (!Z3_is_app(context_, ast)) throw QueryError("quantifiers and lambdas are not supported");
  width_of(context_, ast);
  return Z3_to_app(context_, ast);
}

Expr Z3Importer::import(Z3_ast root) {
  if (const auto known = imported_.find(root); known != imported_.end()) return known->second;
  std::vector<Expr> operands;
  for (std::vector<Z3_ast> stack{root}; !stack.empty();) {
    Z3_ast ast = stack.back();
    if (imported_.contains(ast)) {
      stack.pop_back();
      continue;
    }
    Z3_app application = checked_application(ast);
    const unsigned count = Z3_get_app_num_args(context_, application);
    operands.clear();
    for (unsigned i = 0; i < count; ++i) {
      Z3_ast operand = Z3_get_app_arg(context_, application, i);
      const auto known = imported_.find(operand);
      if (known != imported_.end()) {
        operands.push_back(known->second);
      } else {
        stack.push_back(operand);
      }
    }
    if (operands.size() < count) continue;
    imported_.emplace(ast, translate(ast, operands));
    Z3_inc_ref(context_, ast);
  }
  return imported_.at(root);
}

Expr Z3Importer::translate(Z3_ast ast, const std::vector<Expr>& operands) {
  Z3_func_decl declaration = Z3_get_app_decl(context_, Z3_to_app(context_, ast));
  const Z3_decl_kind kind = Z3_get_decl_kind(context_, declaration);
  const unsigned width = width_of(context_, ast);
  if (operands.empty()) {
    if (kind == Z3_OP_TRUE || kind == Z3_OP_AND) return pool_.boolean(true);
    if (kind == Z3_OP_FALSE || kind == Z3_OP_OR) return pool_.boolean(false);
    if (kind == Z3_OP_BNUM) return pool_.constant(numeral(context_, ast), width);
    return input(declaration, width);
  }
  const bool has_parameter =
      Z3_get_decl_num_parameters(context_, declaration) > 0 &&
      Z3_get_decl_parameter_kind(context_, declaration, 0) == Z3_PARAMETER_INT;
  const int parameter = has_parameter ? Z3_get_decl_int_parameter(context_, declaration, 0) : 0;
  if (const auto e = apply(kind, operands, width, static_cast<unsigned>(parameter))) return *e;
  throw QueryError("the operator " + name_of(context_, Z3_get_decl_name(context_, declaration)) +
                   " is not supported; use those of QF_BV");
}

Expr Z3Importer::input(Z3_func_decl declaration, unsigned width) {
  const std::string name = name_of(context_, Z3_get_decl_name(context_, declaration));
  if (name.starts_with("k!") && width == 8) {
    std::uint32_t byte = 0;
    std::from_chars(name.data() + 2, name.data() + name.size(), byte);
    if (name == "k!" + std::to_string(byte)) return pool_.input(byte);
  }
  throw QueryError("the constant " + name +
                   " is not an input byte; byte i is named k!i and has the sort (_ BitVec 8)");
}

}  // namespace braid::solvers
