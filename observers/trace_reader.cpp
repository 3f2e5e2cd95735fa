#include <braid/observers/trace_reader.hpp>

#include <algorithm>
#include <cstring>

#include <braid/solvers/expr/build.hpp>

namespace braid {
namespace {

using solvers::Expr;
using solvers::QueryError;
using trace::Cell;
using trace::Node;
using trace::NodeId;
using trace::Op;
using trace::vector_size;

constexpr solvers::ExprId untranslated = ~solvers::ExprId{0};
constexpr solvers::ExprId waiting = untranslated - 1;  // For its operands.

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

template <class Pool>
auto item_of(const Pool& pool, std::uint64_t index) {
  require(index < size_of(pool));
  return copy_of(pool.items[index]);
}

void each_operand(const Node& node, NodeId id, auto visit) {
  const std::array operands = {node.a, node.b, node.c};
  for (const NodeId operand : std::span(operands).first(operand_count(node.op))) {
    require(operand != 0 && operand < id);
    visit(operand);
  }
}

// The steps of a recipe that lead to one of them, in order.
std::map<NodeId, Node> steps_to(const trace::Pools& pools, const trace::Recipe& recipe,
                                NodeId last) {
  require(last != 0);
  std::map<NodeId, Node> steps;
  for (std::vector<NodeId> wanted{last}; !wanted.empty();) {
    const NodeId id = wanted.back();
    wanted.pop_back();
    const Node step = item_of(pools.steps, std::uint64_t{recipe.first_step} + id);
    if (!steps.emplace(id, step).second) continue;
    each_operand(step, id, [&](NodeId operand) { wanted.push_back(operand); });
  }
  return steps;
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

std::uint32_t count_vectors(const trace::Pools& pools) { return size_of(pools.vectors); }

TracedQuery read_query(const trace::Pools& pools, std::uint32_t index) {
  TracedQuery query{copy_of(pools.queries.items.at(index))};
  query.kind = std::min(query.kind, trace::QueryKind::trap);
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
  return resolve(Cell::of_node(id));
}

Expr TraceReader::resolve(Cell cell) {
  for (stack_ = {cell}; !stack_.empty();) {
    const Cell top = stack_.back();
    if (translation_of(top) < waiting) {
      stack_.pop_back();
      continue;
    }
    if (expressions_.size() > max_expressions_) throw QueryError("the trace is too large to solve");
    translation_of(top) = waiting;
    top.is_node() ? translate_record(top.node()) : translate_lane(top.offset());
  }
  return expressions_[translation_of(cell)];
}

solvers::ExprId& TraceReader::translation_of(Cell cell) {
  auto& all = cell.is_node() ? records_ : vector_bytes_;
  const std::uint32_t index = cell.is_node() ? cell.node() : cell.offset();
  if (index >= all.size()) {
    require(index < (cell.is_node() ? count_records(pools_) : count_vectors(pools_) * vector_size));
    all.resize(index + 1, untranslated);
  }
  return all[index];
}

bool TraceReader::is_ready(Cell cell) {
  if (!cell.symbolic() || cell.is_input()) return true;
  const solvers::ExprId state = translation_of(cell);
  require(state != waiting);
  if (state == untranslated) stack_.push_back(cell);
  return state != untranslated;
}

void TraceReader::translate_record(NodeId id) {
  const Node node = item_of(pools_.nodes, id);
  bool ready = true;
  each_operand(node, id, [&](NodeId operand) { ready &= is_ready(Cell::of_node(operand)); });
  if (!ready) return;
  const bool is_field = node.op == Op::input || node.op == Op::vector;
  const std::optional<Expr> result = is_field ? field(node, nullptr) : translate(node, records_);
  if (!result) return;
  require(result->width() == node.width && result->width() <= 64);
  records_[id] = result->id();
}

void TraceReader::translate_lane(std::uint32_t offset) {
  const trace::Vector vector = item_of(pools_.vectors, offset / vector_size);
  const trace::Recipe recipe = item_of(pools_.recipes, vector.recipe);
  require(recipe.lane_size > 0 && recipe.lane_size <= 8);
  const NodeId last = recipe.lanes[offset % vector_size / recipe.lane_size];
  const std::map<NodeId, Node> steps = steps_to(pools_, recipe, last);

  std::vector<solvers::ExprId> done(last + 1);
  bool ready = true;
  for (const auto& [id, step] : steps) {
    if (step.op != Op::input) continue;
    const auto source = item_of(pools_.sources, vector.first_source + step.a / vector_size);
    const std::optional<Expr> part = field(step, &source);
    if (part) done[id] = part->id();
    ready &= part.has_value();
  }
  if (!ready) return;
  for (const auto& [id, step] : steps) {
    if (step.op != Op::input) done[id] = translate(step, done).id();
  }
  const std::uint32_t start = offset - offset % vector_size % recipe.lane_size;
  for (unsigned byte = 0; byte < recipe.lane_size; ++byte) {
    translation_of(Cell::of_vectors(start + byte)) =
        extract(expressions_[done[last]], 8 * byte, 8).id();
  }
}

// Bytes of the input, of the vectors' results, or of the source that a recipe's step reads.
std::optional<Expr> TraceReader::field(const Node& node, const trace::VectorSource* source) {
  const unsigned size = node.length / 8U;
  const auto place = [&](unsigned byte) { return (node.a + byte) % vector_size; };
  const auto cell = [&](unsigned byte) {
    if (source != nullptr) return source->cells[place(byte)];
    return node.op == Op::input ? Cell::of_input(node.a + byte) : Cell::of_vectors(node.a + byte);
  };
  require(size > 0);
  bool ready = true;
  for (unsigned byte = 0; byte < size; ++byte) ready &= is_ready(cell(byte));
  if (!ready) return std::nullopt;

  Expr result;
  for (unsigned byte = 0; byte < size; ++byte) {
    const Expr next = source == nullptr || cell(byte).symbolic()
                          ? byte_of(cell(byte))
                          : expressions_.constant(source->value[place(byte)], 8);
    result = byte == 0 ? next : concat(next, result);
  }
  return zero_extend(result, node.width);
}

Expr TraceReader::byte_of(Cell cell) {
  if (cell.is_input()) {
    require(cell.offset() < input_size_);
    return expressions_.input(cell.offset());
  }
  const Expr whole = expressions_[translation_of(cell)];
  return cell.is_node() ? extract(whole, 8 * cell.byte(), 8) : whole;
}

Expr TraceReader::translate(const Node& node, std::span<const solvers::ExprId> earlier) {
  const auto operand = [&](unsigned position, NodeId id) {
    return position < operand_count(node.op) ? expressions_[earlier[id]] : Expr{};
  };
  const Expr a = operand(0, node.a);
  const Expr b = operand(1, node.b);
  const Expr c = operand(2, node.c);
  // clang-format off
  switch (node.op) {
    case Op::constant:        return expressions_.constant(node.value, node.width);
    case Op::input:
    case Op::vector:          break;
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
    case Op::lookup:          return look_up(node, a);
  }
  // clang-format on
  require(false);
  return {};
}

Expr TraceReader::look_up(const Node& node, Expr address) {
  const std::uint64_t key = std::uint64_t{address.id()} << 32 | node.b;
  if (const auto known = lookups_.find(key); known != lookups_.end()) return known->second;

  const trace::Table table = item_of(pools_.tables, node.b);
  require(table.entries > 0 && table.entries <= trace::Table::max_entries);
  const Expr index = extract(address - table.address, table.stride_log2, 8);
  return lookups_[key] = select(std::span(table.values).first(table.entries), index, node.width);
}

std::vector<Mismatch> TraceReader::mismatches(solvers::Seed& input) {
  std::vector<Mismatch> found;
  for (std::uint32_t number = 0; number < count_vectors(pools_); ++number) {
    const trace::Vector vector = item_of(pools_.vectors, number);
    const trace::Recipe recipe = item_of(pools_.recipes, vector.recipe);
    const unsigned size = std::min(unsigned{recipe.lane_count} * recipe.lane_size, vector_size);
    bool agrees = true;
    for (unsigned byte = 0; byte < size; ++byte) {
      agrees &=
          input.value(resolve(Cell::of_vectors(number * vector_size + byte))) == vector.value[byte];
    }
    if (!agrees) found.push_back({true, number});
  }
  for (NodeId id = 1; id < count_records(pools_); ++id) {
    if (input.value(expression(id)) != pools_.nodes.items[id].value) found.push_back({false, id});
  }
  return found;
}

}  // namespace braid
