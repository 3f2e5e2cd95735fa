// What a concolic tracer leaves for the solver: a pool of expressions and a pool of queries.
//
// An expression is one fixed-size record for about one machine operation, so that the tracer does
// little more than append. Sharing and simplifying are left to trace_reader.hpp, which does that
// only for the records that a query needs. All pools only grow during a run, and an item is
// complete before it is counted, so they can be read while the run goes on.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include <braid/observers/comparison.hpp>

namespace braid::trace {

// A record's place in the pool. Operands come before their users. 0 stands for concrete data.
using NodeId = std::uint32_t;

// Operands are as wide as the result unless a comment says otherwise.
// clang-format off
enum class Op : std::uint8_t {
  constant,
  input,         // `length` bits of the input, little-endian, from byte `a`.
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

struct Node {
  Op op;
  std::uint8_t width;  // 1 to 64 bits.
  std::uint8_t low;
  std::uint8_t length;
  NodeId a, b, c;
  std::uint64_t value;  // In this run. For a result of the program's, as the program computed it.

  [[nodiscard]] std::uint64_t addend() const { return std::uint64_t{c} << 32 | b; }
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
  branch,   // A condition. The path goes on with the value that it had.
  address,  // An address or a size. Likewise.
  jump,     // The target of a jump, or the address that it is loaded from. Likewise.
  index,    // The address of a lookup, which does not constrain the path.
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

// About 230 MiB, of which a trace costs only what it fills.
struct Pools {
  Counts counts;
  std::atomic<std::uint32_t> overflowed;
  Pool<Node, 1 << 23> nodes;
  Pool<Query, 1 << 20> queries;
  Pool<Table, 1 << 12> tables;

  void clear() {
    counts = {};
    overflowed = nodes.size = queries.size = tables.size = 0;
  }
};

}  // namespace braid::trace
