// Expressions compiled to flat code over only the bytes that change.
//
// Each changing byte has a column, with one cell for each candidate (lane) of a batch. Terms that
// use none of those bytes are folded to constants. Conditions are appended one by one and share
// their common terms, so a caller can compile and run only until every candidate has failed.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <braid/solvers/expr/evaluator.hpp>
#include <braid/solvers/fuzzy/kernels.hpp>

namespace braid::solvers::detail {

class Program {
 public:
  // About 128 MiB of columns. Compilation fails beyond it.
  static constexpr std::size_t max_instructions = std::size_t{1} << 18;

  // Starts again with one column for each of `bytes`, holding its base value in every lane.
  void start(Evaluator& base, std::span<const std::uint32_t> bytes);
  // Drops the code and keeps the bytes' columns.
  void rewind();

  // Appends the code that `e` still needs.
  [[nodiscard]] std::optional<Slot> compile(Expr e);
  [[nodiscard]] std::size_t size() const { return code_.size(); }
  [[nodiscard]] std::uint64_t terms_walked() const {
    return terms_walked_;
  }  // By all compilations.

  // The position of a byte among those given to `start`.
  [[nodiscard]] const std::uint32_t* column_of(std::uint32_t byte) const {
    return columns_.find(byte);
  }
  [[nodiscard]] std::uint64_t& cell(std::uint32_t column, unsigned lane) {
    return memory_[column * blocks_per_batch + lane / Block::size].lanes[lane % Block::size];
  }

  void run(std::size_t begin, std::size_t end, unsigned lanes) {
    execute(std::span{code_}.subspan(begin, end - begin), memory_.data(), lanes);
  }
  [[nodiscard]] LaneMask true_lanes(Slot condition, unsigned lanes) const {
    return detail::true_lanes(memory_.data(), condition, lanes);
  }
  // For any term of a compiled expression, once its code has run.
  [[nodiscard]] Value value(Expr e, unsigned lane) const;
  [[nodiscard]] Value value(Slot slot, unsigned lane) const {
    return load(memory_.data(), slot, lane);
  }

 private:
  [[nodiscard]] bool varies(Expr e) const {
    return slots_.contains(e.id()) && slots_.at(e.id()).varies;
  }
  Slot allocate(bool varies, unsigned width);
  Slot slot_of(Expr e);
  void emit(Expr e);

  Evaluator* base_ = nullptr;
  ByteFilter changing_ = 0;
  SparseMap<std::uint32_t> columns_;
  SparseMap<Slot> slots_;
  SparseSet visited_;
  std::vector<Instruction> code_;
  std::vector<Block> memory_;  // Never shrinks; `used_` blocks are in use.
  std::uint32_t used_ = 0;
  std::uint64_t terms_walked_ = 0;
};

}  // namespace braid::solvers::detail
