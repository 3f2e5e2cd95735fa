#include <braid/solvers/expr/pool.hpp>

#include <algorithm>
#include <string>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <braid/solvers/expr/rewrite.hpp>

namespace braid::solvers {
namespace {

using detail::Node;
using detail::Term;

constexpr ExprId vacant = ~ExprId{0};
constexpr std::size_t first_table_size = 1024;

// Rewrites build expressions, which are rewritten in turn. This many are allowed for each
// expression that a caller asks for, which bounds both its cost and the depth of the recursion.
constexpr unsigned max_rewrites = 256;

std::uint8_t checked_width(unsigned width) {
  if (width == 0 || width > max_width) {
    throw QueryError("a bit-vector is " + std::to_string(width) +
                     " bits wide; only widths from 1 to 128 are supported");
  }
  return static_cast<std::uint8_t>(width);
}

bool widths_agree(const Term& term, unsigned low_bit) {
  const unsigned width = term.width();
  const unsigned first = term.a.width();
  if (is_comparison(term.op())) return width == 1 && term.b.width() == first;
  // clang-format off
  switch (term.op()) {
    case Op::bit_not:     return first == width;
    case Op::extract:     return low_bit < first && width <= first - low_bit;
    case Op::zero_extend:
    case Op::sign_extend: return first <= width;
    case Op::concat:      return first + term.b.width() == width;
    case Op::ite:         return first == 1 && term.b.width() == width && term.c.width() == width;
    default:              return first == width && term.b.width() == width;
  }
  // clang-format on
}

// Constants go right. Other operands are ordered by digest, so that every pool agrees.
bool out_of_order(Expr a, Expr b) {
  return std::pair{a.is_constant(), a.digest()} > std::pair{b.is_constant(), b.digest()};
}

std::uint64_t digest_of(Operation operation, std::array<std::uint64_t, 3> parts) {
  return XXH3_64bits_withSeed(parts.data(), sizeof parts, std::bit_cast<std::uint32_t>(operation));
}

Node node_of(const Term& term, detail::BitSpan bits) {
  Node node{.operation = term.operation,
            .significant_bits = static_cast<std::uint8_t>(bits.end),
            .low_zeros = static_cast<std::uint8_t>(bits.begin)};
  std::array<std::uint64_t, 3> digests{};
  for (unsigned i = 0; i < arity(term.op()); ++i) {
    node.operands[i] = term[i].id();
    node.filter |= term[i].filter();
    digests[i] = term[i].digest();
  }
  node.digest = digest_of(node.operation, digests);
  return node;
}

// Raises a flag for a scope, and restores it even if the pool overflows meanwhile.
class Raised {
 public:
  explicit Raised(bool& flag) : flag_(flag), before_(std::exchange(flag, true)) {}
  ~Raised() { flag_ = before_; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;

 private:
  bool& flag_;
  bool before_;
};

}  // namespace

ExprPool::ExprPool() : table_(first_table_size, vacant) {}

Expr ExprPool::constant(Value value, unsigned width) {
  const Operation operation{Op::constant, checked_width(width)};
  value &= ones(width);
  return intern({.operation = operation,
                 .significant_bits = static_cast<std::uint8_t>(bit_length(value)),
                 .low_zeros = static_cast<std::uint8_t>(std::min(trailing_zeros(value), width)),
                 .digest = digest_of(operation, {static_cast<std::uint64_t>(value),
                                                 static_cast<std::uint64_t>(value >> 64)})},
                value);
}

Expr ExprPool::input(std::uint32_t byte) {
  constexpr Operation operation{Op::input, 8};
  return intern({.operation = operation,
                 .operands = {byte},
                 .filter = filter_of(byte),
                 .significant_bits = 8,
                 .digest = digest_of(operation, {byte})});
}

Expr ExprPool::make(Op op, unsigned width, std::initializer_list<Expr> operands, unsigned low_bit) {
  const auto is_mine = [this](Expr e) { return e == Expr{*this, e.id()} && e.id() < size(); };
  if (op > Op::ite || arity(op) == 0 || operands.size() != arity(op) ||
      !std::ranges::all_of(operands, is_mine)) {
    throw QueryError("an operator needs as many operands as it takes, all from its own pool");
  }
  const auto operand = [&](unsigned i) { return operands.begin()[std::min(i, arity(op) - 1)]; };
  Term term{{op, checked_width(width), static_cast<std::uint8_t>(operand(0).width()),
             static_cast<std::uint8_t>(op == Op::extract ? low_bit : 0)},
            operand(0),
            operand(1),
            operand(2)};
  if (!widths_agree(term, low_bit)) {
    throw QueryError("the widths of an operator's operands and result do not agree");
  }

  if (std::ranges::all_of(operands, [](Expr e) { return e.is_constant(); })) {
    return constant(term.operation(term.a.value(), term.b.value(), term.c.value()), width);
  }
  if (is_commutative(op) && out_of_order(term.a, term.b)) std::swap(term.a, term.b);
  const detail::BitSpan bits = detail::live_bits(term);
  if (bits.begin >= bits.end) return constant(0, width);

  if (!rewriting_) rewrites_left_ = max_rewrites;
  if (rewrites_left_ > 0) {
    --rewrites_left_;
    const Raised nested{rewriting_};
    if (const auto simpler = detail::rewrite(term)) return *simpler;
  }
  return intern(node_of(term, bits));
}

Expr ExprPool::intern(Node node, Value constant) {
  const bool is_constant = node.operation.op == Op::constant;
  const std::size_t mask = table_.size() - 1;
  std::size_t slot = node.digest & mask;
  for (; table_[slot] != vacant; slot = (slot + 1) & mask) {
    const Node& old = nodes_[table_[slot]];
    if (old.digest == node.digest && old.operation == node.operation &&
        (is_constant ? constants_[old.operands[0]] == constant : old.operands == node.operands)) {
      return {*this, table_[slot]};
    }
  }

  if (size() == max_size) {
    throw QueryError("more than " + std::to_string(max_size) + " expressions; split the queries");
  }
  if (is_constant) {
    node.operands[0] = static_cast<ExprId>(constants_.size());
    constants_.push_back(constant);
  }
  const auto id = static_cast<ExprId>(size());
  nodes_.push_back(node);
  table_[slot] = id;
  if (2 * size() > table_.size()) grow_table();
  return {*this, id};
}

void ExprPool::grow_table() {
  table_.assign(2 * table_.size(), vacant);
  const std::size_t mask = table_.size() - 1;
  for (ExprId id = 0; id < size(); ++id) {
    std::size_t slot = nodes_[id].digest & mask;
    while (table_[slot] != vacant) slot = (slot + 1) & mask;
    table_[slot] = id;
  }
}

}  // namespace braid::solvers
