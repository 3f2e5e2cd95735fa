// The variables of a standard problem, laid out as an input. They follow in the order of their
// declarations, each in as many bytes as it needs, with the least significant first.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <braid/solvers/expr/pool.hpp>

namespace braid::solvers {

class Variables {
 public:
  // Returns the expression that stands for the new variable. A Boolean has the width 1.
  [[nodiscard]] Expr add(std::string name, unsigned width, bool is_boolean, ExprPool& pool);

  // Of the input, in bytes.
  [[nodiscard]] std::size_t size() const { return size_; }

  // Their values in an input, as SMT-LIB's `get-model` prints them.
  [[nodiscard]] std::string model_of(std::span<const std::uint8_t> input) const;

 private:
  struct Variable {
    std::string name;
    unsigned width;
    bool is_boolean;
    std::uint32_t offset;
  };

  std::vector<Variable> variables_;
  std::uint32_t size_ = 0;
};

}  // namespace braid::solvers
