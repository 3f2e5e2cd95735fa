// Turns one pool's expressions into Z3's. A shared term is translated once.
#pragma once

#include <optional>
#include <unordered_map>

#include <z3++.h>

#include <braid/solvers/expr/pool.hpp>

namespace braid::solvers::detail {

class Z3Exporter {
 public:
  // Z3 recurses over deep terms in places, so none deeper than this is given to it.
  static constexpr unsigned max_depth = 10'000;

  explicit Z3Exporter(z3::context& context) : context_(context) {}

  // A one-bit expression as a Boolean, or nothing if it is too deep.
  [[nodiscard]] std::optional<z3::expr> condition(Expr e);
  [[nodiscard]] z3::expr input(std::uint32_t byte);

 private:
  struct Exported {
    z3::expr term;  // A Boolean wherever that is natural, since Z3 propagates those best.
    unsigned depth;
  };

  [[nodiscard]] z3::expr translate(Expr e);
  [[nodiscard]] z3::expr bits(Expr e);
  [[nodiscard]] z3::expr boolean(Expr e);

  z3::context& context_;
  std::unordered_map<ExprId, Exported> exported_;
};

}  // namespace braid::solvers::detail
