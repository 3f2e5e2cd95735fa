// The variables of a standard problem, laid out as an input. They follow in the order of their
// declarations, each in as many bytes as it needs, with the least significant first.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <braid/solvers/expr/pool.hpp>

namespace braid::solvers {

class Variables {
 public:
  struct Declaration {
    std::string name;
    unsigned width;  // A Boolean's is 1.
    bool is_boolean;
    std::size_t first_query;  // The first that follows it.
  };

  // Returns the expression that stands for the new variable.
  [[nodiscard]] Expr add(Declaration declaration, ExprPool& pool);

  // Of the input, in bytes.
  [[nodiscard]] std::size_t size() const { return size_; }

  // Their values in an input, as SMT-LIB's `get-model` prints them after that query.
  [[nodiscard]] std::string model_of(std::span<const std::uint8_t> input, std::size_t query) const;

 private:
  struct Variable {
    Declaration declared;
    std::uint32_t offset;
    std::size_t end_query = SIZE_MAX;  // From which on its name is another variable's.
  };

  std::vector<Variable> variables_;
  std::unordered_map<std::string, std::size_t> latest_;  // The index of each name's variable.
  std::uint32_t size_ = 0;
};

}  // namespace braid::solvers
