// The values that the tracer computes with, and the writer of the shared pool of expressions.
//
// A `Term` is what a value is in this run and, if it depends on the input, its expression. Models
// compute with terms as with integers. An operator appends a record only if an operand is symbolic,
// so one model serves any mix of concrete and symbolic data.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include <braid/observers/trace_format.hpp>

namespace braid::runtime::tracer {

using trace::NodeId;
using trace::Op;

constexpr std::uint64_t ones(unsigned width) { return ~std::uint64_t{0} >> (64 - width); }

constexpr std::int64_t to_signed(std::uint64_t value, unsigned width) {
  return static_cast<std::int64_t>(value << (64 - width)) >> (64 - width);
}

// The multiplier for Fibonacci hashing.
inline constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

class TermPool;

// A Term is two words, so that it is passed in registers. The second word packs the width, the
// record's number and the pool's address, whose alignment leaves room for them.
class Term {
 public:
  static constexpr std::size_t pool_alignment = 1 << 13;

  Term() = default;
  Term(TermPool& pool, std::uint64_t number, NodeId id, unsigned width)
      : value(number),
        rest_(reinterpret_cast<std::uintptr_t>(&pool) / pool_alignment << pool_shift |
              id << width_bits | width) {}

  [[nodiscard]] unsigned width() const { return static_cast<unsigned>(rest_ & ones(width_bits)); }
  [[nodiscard]] NodeId id() const {
    return static_cast<NodeId>(rest_ >> width_bits & ones(id_bits));
  }
  [[nodiscard]] TermPool& pool() const {
    return *reinterpret_cast<TermPool*>((rest_ >> pool_shift) * pool_alignment);
  }

  [[nodiscard]] bool symbolic() const { return id() != 0; }
  [[nodiscard]] Term concretised() const { return literal(value); }
  // A constant as wide as this term.
  [[nodiscard]] Term literal(std::uint64_t number) const {
    return {pool(), number & ones(width()), 0, width()};
  }

  std::uint64_t value = 0;

 private:
  static constexpr unsigned width_bits = 7;
  static constexpr unsigned id_bits = 23;
  static constexpr unsigned pool_shift = width_bits + id_bits;
  static_assert(decltype(trace::Pools::nodes)::capacity == 1 << id_bits);

  std::uint64_t rest_ = 0;
};

class alignas(Term::pool_alignment) TermPool {
 public:
  template <std::uint32_t Capacity>
  explicit TermPool(trace::Pool<trace::Node, Capacity>& pool)
      : nodes_(pool.items.data()), published_(pool.size), capacity_(Capacity) {}

  void clear() {
    size_ = 1;
    constants_ = {};
  }
  [[nodiscard]] bool full() const { return size_ == capacity_; }
  [[nodiscard]] const trace::Node& node(NodeId id) const { return nodes_[id]; }

  [[nodiscard]] Term constant(std::uint64_t value, unsigned width) {
    return {*this, value & ones(width), 0, width};
  }

  // The guest may have written to the pool, so what is read from it is kept within bounds.
  [[nodiscard]] Term operator[](NodeId id) {
    if (id >= size_) return constant(0, 64);
    return {*this, node(id).value, id, (node(id).width - 1U) % 64 + 1};
  }

  // If the record is `x + constant`, returns that of `x`. Otherwise returns `id`.
  [[nodiscard]] NodeId base_of(NodeId id) const {
    const trace::Node& sum = node(id);
    return sum.op == Op::add_constant && sum.a < id ? sum.a : id;
  }

  // Once the pool is full, the result is concrete.
  [[nodiscard]] Term append(Op op, unsigned width, unsigned low, unsigned length, NodeId a,
                            NodeId b, NodeId c, std::uint64_t value) {
    if (full()) return constant(value, width);
    const auto narrow = [](unsigned bits) { return static_cast<std::uint8_t>(bits); };
    const NodeId id = size_++;
    nodes_[id] = {op, narrow(width), narrow(low), narrow(length), a, b, c, value};
    published_.store(id + 1, std::memory_order_release);
    return {*this, value, id, width};
  }

  // Returns a term's record, making one if the term is concrete. Recent constants share theirs.
  [[nodiscard]] NodeId id_of(Term term) {
    if (term.symbolic()) return term.id();
    Constant& recent = constants_[(term.value + term.width()) * golden_ratio >> 56];
    if (recent.value != term.value || recent.width != term.width()) [[unlikely]] {
      recent = {term.value, append(Op::constant, term.width(), 0, 0, 0, 0, 0, term.value).id(),
                term.width()};
    }
    return recent.id;
  }

 private:
  struct Constant {
    std::uint64_t value;
    NodeId id;
    unsigned width;
  };

  trace::Node* nodes_;
  std::atomic<std::uint32_t>& published_;
  NodeId capacity_;
  NodeId size_ = 1;
  std::array<Constant, 256> constants_{};
};

// `value` is the result in this run.
inline Term binary(Op op, Term a, Term b, std::uint64_t value, unsigned width) {
  TermPool& pool = a.pool();
  const Term result = pool.constant(value, width);
  if ((a.id() | b.id()) == 0) return result;
  return pool.append(op, result.width(), 0, 0, pool.id_of(a), pool.id_of(b), 0, result.value);
}

inline Term binary(Op op, Term a, Term b, std::uint64_t value) {
  return binary(op, a, b, value, a.width());
}

// A number on the right takes the width of the left.
inline Term like(Term /*a*/, Term b) { return b; }
inline Term like(Term a, std::integral auto b) { return a.literal(static_cast<std::uint64_t>(b)); }

template <class T>
concept Operand = std::same_as<T, Term> || std::integral<T>;

inline bool is(Term term, std::uint64_t value) { return !term.symbolic() && term.value == value; }

// Folds constants together, so that a pointer stays `base + constant` however often it is stepped.
[[nodiscard]] inline Term add_constant(Term a, std::uint64_t number) {
  const Term sum = a.literal(a.value + number);
  if (!a.symbolic()) return sum;
  TermPool& pool = a.pool();
  const Term base = pool[pool.base_of(a.id())];
  const std::uint64_t total = (sum.value - base.value) & ones(a.width());
  if (total == 0) return base;
  return pool.append(Op::add_constant, a.width(), 0, 0, base.id(),
                     static_cast<std::uint32_t>(total), static_cast<std::uint32_t>(total >> 32),
                     sum.value);
}

Term operator+(Term a, Operand auto other) {
  const Term b = like(a, other);
  if (a.symbolic() && b.symbolic()) return binary(Op::add, a, b, a.value + b.value);
  return a.symbolic() ? add_constant(a, b.value) : add_constant(b, a.value);
}
Term operator-(Term a, Operand auto other) {
  const Term b = like(a, other);
  return b.symbolic() ? binary(Op::sub, a, b, a.value - b.value) : add_constant(a, -b.value);
}
Term operator*(Term a, Operand auto other) {
  const Term b = like(a, other);
  return is(a, 0) || is(b, 0) ? a.literal(0) : binary(Op::mul, a, b, a.value * b.value);
}
Term operator&(Term a, Operand auto other) {
  const Term b = like(a, other);
  if (is(a, 0) || is(b, ones(b.width()))) return a;
  if (is(b, 0) || is(a, ones(a.width()))) return b;
  return binary(Op::bit_and, a, b, a.value & b.value);
}
Term operator|(Term a, Operand auto other) {
  const Term b = like(a, other);
  return is(b, 0) ? a : is(a, 0) ? b : binary(Op::bit_or, a, b, a.value | b.value);
}
Term operator^(Term a, Operand auto other) {
  const Term b = like(a, other);
  return is(b, 0) ? a : is(a, 0) ? b : binary(Op::bit_xor, a, b, a.value ^ b.value);
}
inline Term operator~(Term a) { return a ^ ones(a.width()); }
inline Term operator-(Term a) { return a.literal(0) - a; }

// A count of the width or more shifts everything out.
Term shl(Term a, Operand auto count) {
  const Term b = like(a, count);
  return is(b, 0) ? a : binary(Op::shl, a, b, b.value < a.width() ? a.value << b.value : 0);
}
Term lshr(Term a, Operand auto count) {
  const Term b = like(a, count);
  return is(b, 0) ? a : binary(Op::lshr, a, b, b.value < a.width() ? a.value >> b.value : 0);
}
Term ashr(Term a, Operand auto count) {
  const Term b = like(a, count);
  const std::int64_t value = to_signed(a.value, a.width()) >> (b.value < 63 ? b.value : 63);
  return is(b, 0) ? a : binary(Op::ashr, a, b, static_cast<std::uint64_t>(value));
}

// These give one bit.
Term eq(Term a, Operand auto other) {
  const Term b = like(a, other);
  return binary(Op::eq, a, b, a.value == b.value, 1);
}
Term ult(Term a, Operand auto other) {
  const Term b = like(a, other);
  return binary(Op::ult, a, b, a.value < b.value, 1);
}
Term slt(Term a, Operand auto other) {
  const Term b = like(a, other);
  return binary(Op::slt, a, b, to_signed(a.value, a.width()) < to_signed(b.value, b.width()), 1);
}

[[nodiscard]] Term ite(Term condition, Term then, Term otherwise);

// If these bits of `node` are copied from one operand, returns it and their position there. Else 0.
inline std::pair<NodeId, unsigned> origin_of(const trace::Node& node, unsigned low,
                                             unsigned length) {
  const bool extends = node.op == Op::extract || node.op == Op::sign_extract;
  if (extends && low + length <= node.length) return {node.a, low + node.low};
  if (node.op == Op::swap_bytes && low % 8 + length <= 8) {
    return {node.a, node.width - 8U - low / 8 * 8 + low % 8};
  }
  if (node.op != Op::deposit) return {};
  const unsigned end = unsigned{node.low} + node.length;
  if (low >= node.low && low + length <= end) return {node.b, low - node.low};
  if (low + length <= node.low || low >= end) return {node.a, low};
  return {};
}

// `length` bits of `a` from bit `low`, extended to `width`.
//
// Registers are often written and read in parts. Looking through extracts and deposits keeps a
// concrete part concrete, and saves a record for each part that is read back as it was written.
[[nodiscard]] inline Term extract(Term a, unsigned low, unsigned length, unsigned width) {
  TermPool& pool = a.pool();
  const Term result = pool.constant(a.value >> low & ones(length), width);
  while (a.symbolic()) {
    const trace::Node& node = pool.node(a.id());
    if (node.op == Op::constant) break;
    const bool zero_extended = node.op <= Op::extract;
    const unsigned live = zero_extended ? node.length : a.width();
    if (low >= live) break;
    if (low == 0 && length >= live && width == a.width()) return a;

    const auto [source, source_low] = origin_of(node, low, length);
    if (source == 0 || source >= a.id()) {
      return pool.append(Op::extract, width, low, length, a.id(), 0, 0, result.value);
    }
    a = pool[source];
    low = source_low;
  }
  return result;
}

[[nodiscard]] Term sign_extract(Term a, unsigned low, unsigned length, unsigned width);

inline Term bits(Term a, unsigned low, unsigned length) { return extract(a, low, length, length); }
inline Term sign_of(Term a) { return bits(a, a.width() - 1U, 1); }
inline Term zero_extend(Term a, unsigned width) { return extract(a, 0, a.width(), width); }
inline Term sign_extend(Term a, unsigned width) { return sign_extract(a, 0, a.width(), width); }

// `a`, with `length` bits from bit `low` replaced by the lowest of `field`, which has any width.
[[nodiscard]] Term deposit(Term a, Term field, unsigned low, unsigned length);

[[nodiscard]] Term mul_high(Term a, Term b, bool is_signed);

// Divides `high`:`low` by Op::udiv to Op::srem. A zero divisor gives zero, which no guest sees.
[[nodiscard]] Term divide(Op op, Term high, Term low, Term divisor);

// `op` is Op::leading_zeros to Op::swap_bytes. Counting the zeros of 0 gives the width.
[[nodiscard]] Term unary(Op op, Term a);

// The term, with what the program really computed as its value. If that is not what the model
// computed, `braid trace --check` reports it.
[[nodiscard]] inline Term observed(Term term, std::uint64_t value) {
  value &= ones(term.width());
  if (!term.symbolic() || term.value == value) [[likely]] {
    return term;
  }
  return term.pool().append(Op::extract, term.width(), 0, term.width(), term.id(), 0, 0, value);
}

}  // namespace braid::runtime::tracer
