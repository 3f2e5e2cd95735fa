// Fuzzolic's solver front end (section 3.4 of its paper). It translates a trace's records into the
// solver's expressions, which are shared and simplified. It translates only what is asked for.
//
// The pools may still be growing, and may hold anything. Each record is copied before it is
// checked, and one that makes no sense is a solvers::QueryError.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <braid/observers/trace_format.hpp>
#include <braid/solvers/expr/evaluator.hpp>

namespace braid {

struct TracedQuery : trace::Query {
  std::uint64_t value = 0;  // Of its expression, in the run.
};

// How many there are so far.
[[nodiscard]] std::uint32_t count_queries(const trace::Pools& pools);
[[nodiscard]] std::uint32_t count_records(const trace::Pools& pools);
[[nodiscard]] std::uint32_t count_vectors(const trace::Pools& pools);

// `index` must be below the count. The result's kind is valid, and its node is not yet checked.
[[nodiscard]] TracedQuery read_query(const trace::Pools& pools, std::uint32_t index);

// The operations that had no model, by name.
[[nodiscard]] std::map<std::string, std::uint64_t> read_concretised(const trace::Pools& pools);

// Where an expression, evaluated on the input, is not what the program computed.
struct Mismatch {
  bool in_vector = false;
  std::uint32_t number = 0;  // Of the record or the vector.
};

class TraceReader {
 public:
  // About 500 MiB, with the solver's notes on them.
  static constexpr std::size_t most_expressions = 6'000'000;

  TraceReader(const trace::Pools& pools, solvers::ExprPool& expressions, std::size_t input_size,
              std::size_t max_expressions = most_expressions)
      : pools_(pools),
        expressions_(expressions),
        input_size_(input_size),
        max_expressions_(std::min(max_expressions, most_expressions)) {}

  [[nodiscard]] solvers::Expr expression(trace::NodeId id);

  [[nodiscard]] std::vector<Mismatch> mismatches(solvers::Seed& input);

 private:
  // A cell stands for a whole record here, or for one byte of a vector.
  [[nodiscard]] solvers::Expr resolve(trace::Cell cell);
  [[nodiscard]] solvers::ExprId& translation_of(trace::Cell cell);
  // Whether the cell has been translated. If not, it is put on the stack.
  [[nodiscard]] bool is_ready(trace::Cell cell);

  // While an operand is not ready, these only put it on the stack.
  void translate_record(trace::NodeId id);
  void translate_lane(std::uint32_t offset);

  [[nodiscard]] std::optional<solvers::Expr> field(const trace::Node& node,
                                                   const trace::VectorSource* source);
  [[nodiscard]] solvers::Expr byte_of(trace::Cell cell);
  [[nodiscard]] solvers::Expr translate(const trace::Node& node,
                                        std::span<const solvers::ExprId> earlier);
  [[nodiscard]] solvers::Expr look_up(const trace::Node& node, solvers::Expr address);

  const trace::Pools& pools_;
  solvers::ExprPool& expressions_;
  std::size_t input_size_;
  std::size_t max_expressions_;
  std::vector<solvers::ExprId> records_;
  std::vector<solvers::ExprId> vector_bytes_;
  std::vector<trace::Cell> stack_;  // Chains are too long for recursion.
  std::unordered_map<std::uint64_t, solvers::Expr> lookups_;
};

}  // namespace braid
