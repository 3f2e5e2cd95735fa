// Input groups: expressions that lay input bytes and constants side by side and never mix their
// bits. A group can be set to a value directly, so it is the unit that the phases mutate.
#pragma once

#include <optional>

#include <boost/container/static_vector.hpp>

#include <braid/solvers/expr/pool.hpp>

namespace braid::solvers {

struct InputGroup {
  struct Member {
    std::uint32_t byte;
    unsigned shift;  // Where its lowest bit lies in the group's value.
  };

  Expr expr;
  boost::container::static_vector<Member, max_width / 8> members;  // Least significant first.

  [[nodiscard]] unsigned width() const { return expr.width(); }
  // Whether it is bytes and nothing else.
  [[nodiscard]] bool is_plain() const { return 8 * members.size() == width(); }
};

[[nodiscard]] std::optional<InputGroup> as_input_group(Expr e);

}  // namespace braid::solvers
