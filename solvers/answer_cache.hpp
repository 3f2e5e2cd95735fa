// Remembers decided queries by the structure of their branch and its slice of the path.
//
// Traces of similar inputs ask mostly the same queries, so one cache may serve many solvers, pools
// and seeds in turn. A remembered assignment is checked again before it is returned. A remembered
// unsat is trusted to two 64-bit hashes.
#pragma once

#include <map>
#include <utility>

#include <braid/solvers/solver.hpp>

namespace braid::solvers {

class AnswerCache {
 public:
  // When it is full, it starts again. An entry takes about 100 bytes.
  static constexpr std::size_t capacity = std::size_t{1} << 20;

  [[nodiscard]] std::optional<Answer> find(Path& path, Expr branch) const;
  // Unknown answers and optimistic assignments are not kept: another seed may do better.
  void insert(Path& path, Expr branch, const Answer& answer);

 private:
  std::map<std::pair<std::uint64_t, std::uint64_t>, Answer> answers_;
};

}  // namespace braid::solvers
