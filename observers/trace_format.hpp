// What a concolic tracer leaves for the solver: a pool of expressions and a pool of queries.
//
// An expression is one fixed-size record for about one machine operation, so that the tracer does
// little more than append. Sharing and simplifying are left to trace_reader.hpp, which does that
// only for the records that a query needs. A vector operation is one record too, and its lanes are
// left to the reader as well. All pools only grow during a run, and an item is
// complete before it is counted, so they can be read while the run goes on.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include <braid/base/records/comparison.hpp>

namespace braid::trace {

// A record's place in the pool. Operands come before their users. 0 stands for concrete data.
using NodeId = std::uint32_t;

// Operands are as wide as the result unless a comment says otherwise.
// clang-format off
enum class Op : std::uint8_t {
  constant,
  input,         // `length` bits of the input, little-endian, from byte `a`.
  vector,        // The same of the vectors' results, laid end to end.
  extract,       // `length` bits of `a`, which has any width, from bit `low`.
  sign_extract,  // The same, extended with its sign.
  add_constant,  // `a` plus the number whose halves are `b` and `c`.
  deposit,       // `a`, with `length` bits from bit `low` replaced by the lowest of `b`.
  add, sub, mul, bit_and, bit_or, bit_xor, shl, lshr, ashr,
  mul_high, signed_mul_high,
  udiv, urem, sdiv, srem,  // Of the double word with the halves `a` and `b`, by `c`.
  eq, ult, slt,            // The result is one bit.
  ite,                     // `b` if the bit `a` is set, otherwise `c`.
  leading_zeros, trailing_zeros, count_ones, swap_bytes,
  lookup,  // The entry of table `b` at the address `a`.
};
// clang-format on

[[nodiscard]] constexpr unsigned operand_count(Op op) {
  if (op <= Op::vector) return 0;
  if (op <= Op::add_constant || op >= Op::leading_zeros) return 1;
  return op == Op::ite || (op >= Op::udiv && op <= Op::srem) ? 3 : 2;
}

struct Node {
  Op op;
  std::uint8_t width;  // 1 to 64 bits.
  std::uint8_t low;
  std::uint8_t length;
  NodeId a, b, c;
  std::uint64_t value;  // In this run. For a result of the program's, as the program computed it.

  [[nodiscard]] std::uint64_t addend() const { return std::uint64_t{c} << 32 | b; }
};

inline constexpr unsigned vector_size = 32;
inline constexpr unsigned max_vector_sources = 3;

// The symbolic state of one byte: concrete, or a byte of the input, of a vector's result or of a
// record. Bytes of the input and of vectors need no records until they are computed with, so
// copying them is cheap. A value's next byte is the next cell.
class Cell {
 public:
  Cell() = default;
  static Cell of_input(std::uint32_t offset) { return Cell(input_flag | offset); }
  static Cell of_vectors(std::uint32_t offset) { return Cell(vector_flag | offset); }
  static Cell of_node(NodeId id) { return Cell(id << 3); }

  [[nodiscard]] bool symbolic() const { return bits_ != 0; }
  [[nodiscard]] bool is_input() const { return bits_ >= input_flag; }
  [[nodiscard]] bool is_node() const { return bits_ < vector_flag; }

  [[nodiscard]] std::uint32_t offset() const {
    return bits_ & (is_input() ? ~input_flag : ~vector_flag);
  }
  [[nodiscard]] NodeId node() const { return bits_ >> 3; }
  [[nodiscard]] unsigned byte() const { return bits_ & 7; }

  // How many bytes, from this one, can be parts of one value.
  [[nodiscard]] unsigned reach() const {
    return is_node() ? 8 - byte() : is_input() ? vector_size : vector_size - bits_ % vector_size;
  }

  Cell operator+(unsigned bytes) const { return Cell(bits_ + bytes); }
  bool operator==(const Cell&) const = default;

 private:
  static constexpr std::uint32_t input_flag = 1U << 31;
  static constexpr std::uint32_t vector_flag = 1U << 30;

  explicit Cell(std::uint32_t bits) : bits_(bits) {}

  std::uint32_t bits_ = 0;
};

using VectorCells = std::array<Cell, vector_size>;
using VectorBytes = std::array<std::uint8_t, vector_size>;

// A recipe says what one kind of vector operation computes, in records that are called steps. They
// are numbered from `first_step`, and their "input" is the operation's sources, laid end to end.
struct Recipe {
  static constexpr std::uint32_t max_steps = 1 << 12;

  std::uint32_t first_step;
  std::uint16_t lane_count;
  std::uint16_t lane_size;                       // In bytes.
  std::array<std::uint16_t, vector_size> lanes;  // The step that gives each.
};

struct VectorSource {
  VectorCells cells;
  VectorBytes value;
};

// One execution of a vector operation.
struct Vector {
  std::uint32_t recipe;
  std::uint32_t first_source;
  VectorBytes value;  // As the program computed it.
};

// A copy of concrete memory that was read at a symbolic address.
struct Table {
  static constexpr std::uint32_t max_entries = 256;

  std::uint64_t address;  // Of the first entry.
  std::uint32_t entries;
  std::uint32_t stride_log2;
  std::array<std::uint64_t, max_entries> values;
};

enum class QueryKind : std::uint8_t {
  branch,   // A condition. The path constrains it to the value that it had.
  address,  // An address or a size, constrained in the same way.
  jump,     // A jump's target or the address that holds it, constrained in the same way.
  index,    // The address of a lookup, which does not constrain the path.
  size,     // What an allocator is asked for. It does not either.
  trap,     // A condition, false in this run, under which an instruction would fault.
};

struct Query {
  CodeLocation site;
  std::uint32_t context;  // A hash of the calls that lead there.
  NodeId node;
  QueryKind kind;
};

// What a run may do to keep its trace small and simple. Each can be switched off by name.
struct Techniques {
  bool modes;     // Runs uninteresting functions concretely, or without queries.
  bool models;    // Runs string functions concretely, and gives their results as expressions.
  bool tables;    // Gives loads from small tables as expressions.
  bool back_off;  // Follows a hot block ever more rarely.
  bool checked;   // Not a technique: it records shuffles too, so that they can be checked.
};

// Counts of the operations that had a symbolic operand.
struct Counts {
  struct Concretised {
    std::array<char, 32> name;  // Ends at the first zero, if there is one.
    std::uint64_t count;
  };

  std::uint64_t input_bytes;
  std::uint64_t operations;  // All of them, including those below.
  std::uint64_t backed_off;
  std::array<Concretised, 128> concretised;  // Up to the first without a name.
};

template <class T, std::uint32_t Capacity>
struct Pool {
  static constexpr std::uint32_t capacity = Capacity;

  std::atomic<std::uint32_t> size;
  std::array<T, Capacity> items;
};

// About 300 MiB, of which a trace costs only what it fills.
struct Pools {
  Counts counts;
  std::atomic<std::uint32_t> overflowed;
  Pool<Node, 1 << 23> nodes;
  Pool<Query, 1 << 20> queries;
  Pool<Table, 1 << 12> tables;
  Pool<Vector, 1 << 17> vectors;
  Pool<VectorSource, max_vector_sources << 17> sources;
  Pool<Recipe, 1 << 12> recipes;
  Pool<Node, 1 << 19> steps;

  void clear() {
    counts = {};
    overflowed = nodes.size = queries.size = tables.size = 0;
    vectors.size = sources.size = recipes.size = steps.size = 0;
  }
};

}  // namespace braid::trace
