#include <braid/observers/trace_reader.hpp>

#include <algorithm>
#include <cstring>

#include <braid/solvers/expr/build.hpp>

namespace braid {
namespace {

using solvers::Expr;
using solvers::QueryError;
using trace::Node;
using trace::NodeId;
using trace::Op;

constexpr solvers::ExprId not_turned = ~solvers::ExprId{0};

// About 500 MiB, with the solver's notes on them.
constexpr std::size_t max_expressions = 6'000'000;

template <class Pool>
std::uint32_t size_of(const Pool& pool) {
  return std::min(pool.size.load(std::memory_order_acquire), Pool::capacity);
}

// The compiler must not go back to shared memory for a field that has been checked.
template <class T>
T copy_of(const T& shared) {
  const T copy = shared;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return copy;
}

void require(bool condition) {
  if (!condition) throw QueryError("the trace is damaged; the target may have written to it");
}

unsigned operand_count(Op op) {
  if (op <= Op::input) return 0;
  if (op <= Op::add_constant || op >= Op::leading_zeros) return 1;
  return op == Op::ite || (op >= Op::udiv && op <= Op::srem) ? 3 : 2;
}

Expr deposit(Expr a, Expr field, unsigned low, unsigned length) {
  require(low + length <= a.width());
  Expr result = extract(field, 0, length);
  if (low > 0) result = concat(result, extract(a, 0, low));
  const unsigned end = low + length;
  return end < a.width() ? concat(extract(a, end, a.width() - end), result) : result;
}

Expr upper_product(Expr a, Expr b, Expr (*extend)(Expr, unsigned)) {
  return extract(extend(a, 2 * a.width()) * extend(b, 2 * a.width()), a.width(), a.width());
}

// Compilers divide a single word by extending it, and the solver is far better off knowing that.
Expr divide(solvers::Op op, Expr high, Expr low, Expr divisor) {
  const bool is_signed = op == solvers::Op::sdiv || op == solvers::Op::srem;
  const unsigned width = low.width();
  if (high == (is_signed ? ashr(low, width - 1) : low.literal(0))) return binary(op, low, divisor);
  const Expr wide = is_signed ? sign_extend(divisor, 2 * width) : zero_extend(divisor, 2 * width);
  return extract(binary(op, concat(high, low), wide), 0, width);
}

// Seven bits hold any count.
constexpr unsigned count_width = 7;

Expr widen_count(Expr count, unsigned width) {
  return width < count_width ? extract(count, 0, width) : zero_extend(count, width);
}

Expr count_zeros(Expr a, bool leading) {
  Expr count = a.pool().constant(a.width(), count_width);
  for (unsigned zeros = a.width(); zeros-- > 0;) {
    count =
        ite(extract(a, leading ? a.width() - 1 - zeros : zeros, 1), count.literal(zeros), count);
  }
  return widen_count(count, a.width());
}

Expr count_ones(Expr a) {
  if (a.width() == 1) return zero_extend(a, count_width);
  const unsigned half = a.width() / 2;
  const Expr low = count_ones(extract(a, 0, half));
  return low + count_ones(extract(a, half, a.width() - half));
}

Expr swap_bytes(Expr a) {
  Expr swapped = extract(a, 0, 8);
  for (unsigned low = 8; low < a.width(); low += 8) swapped = concat(swapped, extract(a, low, 8));
  return swapped;
}

// A tree with a level for each bit of the index. Runs of equal entries collapse as it is built.
Expr select(std::span<const std::uint64_t> values, Expr index, unsigned width) {
  if (values.size() == 1) return index.pool().constant(values[0], width);
  const std::size_t half = std::bit_floor(values.size() - 1);
  const Expr lower = select(values.first(half), index, width);
  const Expr upper = select(values.subspan(half), index, width);
  return ite(extract(index, static_cast<unsigned>(std::countr_zero(half)), 1), upper, lower);
}

}  // namespace

std::uint32_t count_queries(const trace::Pools& pools) { return size_of(pools.queries); }

std::uint32_t count_records(const trace::Pools& pools) { return size_of(pools.nodes); }

TracedQuery read_query(const trace::Pools& pools, std::uint32_t index) {
  TracedQuery query{copy_of(pools.queries.items.at(index))};
  query.kind = std::min(query.kind, trace::QueryKind::index);
  if (query.node < count_records(pools)) query.value = pools.nodes.items[query.node].value;
  return query;
}

std::map<std::string, std::uint64_t> read_concretised(const trace::Pools& pools) {
  std::map<std::string, std::uint64_t> counts;
  for (const auto& [name, count] : copy_of(pools.counts).concretised) {
    if (count > 0) counts[std::string(name.data(), strnlen(name.data(), name.size()))] += count;
  }
  return counts;
}

Expr TraceReader::expression(NodeId id) {
  require(id != 0 && id < count_records(pools_));
  if (id >= turned_.size()) turned_.resize(id + 1, not_turned);
  for (std::vector<NodeId> stack{id}; turned_[id] == not_turned;) {
    const NodeId top = stack.back();
    const Node node = copy_of(pools_.nodes.items[top]);
    const std::array operands = {node.a, node.b, node.c};
    for (const NodeId operand : std::span(operands).first(operand_count(node.op))) {
      require(operand != 0 && operand < top);
      if (turned_[operand] == not_turned) stack.push_back(operand);
    }
    if (stack.back() != top) continue;
    stack.pop_back();
    if (turned_[top] != not_turned) continue;
    if (expressions_.size() > max_expressions) throw QueryError("the trace is too large to solve");
    const Expr result = turn(node);
    require(result.width() == node.width && result.width() <= 64);
    turned_[top] = result.id();
  }
  return expressions_[turned_[id]];
}

Expr TraceReader::turn(const Node& node) {
  const auto operand = [&](unsigned position, NodeId id) {
    return position < operand_count(node.op) ? expressions_[turned_[id]] : Expr{};
  };
  const Expr a = operand(0, node.a);
  const Expr b = operand(1, node.b);
  const Expr c = operand(2, node.c);
  // clang-format off
  switch (node.op) {
    case Op::constant:        return expressions_.constant(node.value, node.width);
    case Op::input:           return zero_extend(input_field(node), node.width);
    case Op::extract:         return zero_extend(extract(a, node.low, node.length), node.width);
    case Op::sign_extract:    return sign_extend(extract(a, node.low, node.length), node.width);
    case Op::add_constant:    return a + node.addend();
    case Op::deposit:         return deposit(a, b, node.low, node.length);
    case Op::add:             return a + b;
    case Op::sub:             return a - b;
    case Op::mul:             return a * b;
    case Op::bit_and:         return a & b;
    case Op::bit_or:          return a | b;
    case Op::bit_xor:         return a ^ b;
    case Op::shl:             return shl(a, b);
    case Op::lshr:            return lshr(a, b);
    case Op::ashr:            return ashr(a, b);
    case Op::mul_high:        return upper_product(a, b, solvers::zero_extend);
    case Op::signed_mul_high: return upper_product(a, b, solvers::sign_extend);
    case Op::udiv:            return divide(solvers::Op::udiv, a, b, c);
    case Op::urem:            return divide(solvers::Op::urem, a, b, c);
    case Op::sdiv:            return divide(solvers::Op::sdiv, a, b, c);
    case Op::srem:            return divide(solvers::Op::srem, a, b, c);
    case Op::eq:              return eq(a, b);
    case Op::ult:             return ult(a, b);
    case Op::slt:             return slt(a, b);
    case Op::ite:             return ite(a, b, c);
    case Op::leading_zeros:   return count_zeros(a, true);
    case Op::trailing_zeros:  return count_zeros(a, false);
    case Op::count_ones:      return widen_count(count_ones(a), a.width());
    case Op::swap_bytes:      return swap_bytes(a);
    case Op::lookup:          return look_up(node);
  }
  // clang-format on
  require(false);
  return {};
}

Expr TraceReader::input_field(const Node& node) {
  const unsigned size = node.length / 8U;
  require(size > 0 && std::size_t{node.a} + size <= input_size_);
  Expr field = expressions_.input(node.a);
  for (unsigned byte = 1; byte < size; ++byte) {
    field = concat(expressions_.input(node.a + byte), field);
  }
  return field;
}

Expr TraceReader::look_up(const Node& node) {
  const Expr address = expressions_[turned_[node.a]];
  const std::uint64_t key = std::uint64_t{address.id()} << 32 | node.b;
  if (const auto known = lookups_.find(key); known != lookups_.end()) return known->second;

  require(node.b < size_of(pools_.tables));
  const trace::Table table = copy_of(pools_.tables.items[node.b]);
  require(table.entries > 0 && table.entries <= trace::Table::max_entries);
  const Expr index = extract(address - table.address, table.stride_log2, 8);
  return lookups_[key] = select(std::span(table.values).first(table.entries), index, node.width);
}

std::vector<NodeId> TraceReader::mismatches(solvers::Seed& input) {
  std::vector<NodeId> found;
  for (NodeId id = 1; id < count_records(pools_); ++id) {
    if (input.value(expression(id)) != pools_.nodes.items[id].value) found.push_back(id);
  }
  return found;
}

}  // namespace braid
